// What several writers say about a run, worked out once.
import type { CheckResult, ClusterInfo, Findings, RunResult } from '../helpers/scenario/result.ts';

export const labNotice =
  'A build that ends in -lab is the reverify lab, where the operators were models. ' +
  'A pass there is evidence about the suite, not about OpenShift.';

/** Starts the note that a history file adds to a failing check. */
export const lastPassPrefix = 'Last passed on build ';

/** Starts the warning of a merge whose runs are of different builds. */
export const mixedBuildsPrefix = 'These runs are of different builds: ';

export function isLab(cluster: ClusterInfo): boolean {
  return cluster.version.endsWith('-lab');
}

/** The run's clusters, and any that only a check names, so that no check goes unreported. */
export function clustersOf(run: RunResult): ClusterInfo[] {
  const names = new Set([...run.clusters.map(({ name }) => name), ...run.checks.map(({ cluster }) => cluster)]);
  return [...names].map((name) => clusterNamed(run, name));
}

export function clusterNamed(run: RunResult, name: string): ClusterInfo {
  const unknown = { name, version: 'unknown', platform: 'unknown', topology: 'unknown', server: 'unknown' };
  return run.clusters.find((cluster) => cluster.name === name) ?? unknown;
}

export function buildsOf(run: RunResult): string[] {
  return [...new Set(run.clusters.map(({ version }) => version))].filter((version) => version !== 'unknown');
}

export function lastPassOf(check: CheckResult): string | undefined {
  return check.notes.find((note) => note.startsWith(lastPassPrefix));
}

/** These findings and those of every step below them, in order. */
export function withNested(findings: Findings): Findings[] {
  return [findings, ...findings.steps.flatMap(withNested)];
}

/** Takes the name, or `name (2)` and so on if it is taken. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let nth = 2; taken.has(free); nth++) free = `${name} (${nth})`;
  taken.add(free);
  return free;
}
