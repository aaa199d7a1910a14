// What several writers say about a run, worked out once.
import type { CheckResult, ClusterInfo, Findings, RunResult, Status } from '../core/scenario/result.ts';
import { entryFor, isAbout, isTroubled, nameOfEntry } from '../core/scenario/informing.ts';
import { bugStatus, groupBy } from '../core/scenario/verdict.ts';
import { count } from './text.ts';

export { isTroubled };

export const labNotice =
  'A build that ends in -lab is the reverify lab, where the operators were models. ' +
  'A pass there is evidence about the suite, not about OpenShift.';

/** The same on every cluster and build. */
export function checkKey({ bug, title }: Pick<CheckResult, 'bug' | 'title'>): string {
  return `${bug} ${title}`;
}

export function isLab(cluster: ClusterInfo): boolean {
  return cluster.version.endsWith('-lab');
}

/** The run's clusters, and any that only a check names, so that no check goes unreported. */
export function clustersOf(run: RunResult): ClusterInfo[] {
  const names = new Set([...run.clusters.map(({ name }) => name), ...run.checks.map(({ cluster }) => cluster)]);
  return [...names].map((name) => clusterNamed(run, name));
}

/** Where each name was last found. Every writer asks once a check, and a merge may have hundreds of clusters. */
const positions = new WeakMap<ClusterInfo[], Map<string, number>>();

export function clusterNamed({ clusters }: RunResult, name: string): ClusterInfo {
  const known = positions.get(clusters) ?? new Map<string, number>();
  positions.set(clusters, known);
  if (clusters[known.get(name) ?? -1]?.name !== name)
    known.set(
      name,
      clusters.findIndex((cluster) => cluster.name === name),
    );
  const unknown = { name, version: 'unknown', platform: 'unknown', topology: 'unknown', server: 'unknown' };
  return clusters[known.get(name) ?? -1] ?? unknown;
}

export function buildsOf(run: RunResult): string[] {
  return [...new Set(run.clusters.map(({ version }) => version))].filter((version) => version !== 'unknown');
}

/** The warning of a merge whose runs are of different builds. */
export function mixedBuilds(run: RunResult): string[] {
  const on = groupBy(run.clusters, ({ version }) => version);
  const namesOn = (build: string): string[] => on.get(build)?.map(({ name }) => name) ?? [];
  const builds = buildsOf(run).map((build) => `${build} on ${namesOn(build).join(', ')}`);
  return run.merged && builds.length > 1 ? [`These runs are of different builds: ${builds.join('; ')}.`] : [];
}

/** The informing entries whose checks have passed, wherever and as often as they ran. */
export function needlessEntries(run: RunResult): string[] {
  return run.informing.flatMap((entry) => {
    const results = run.checks.filter((check) => isAbout(entry, check)).flatMap((check) => check.attempts ?? check);
    return bugStatus(results) === 'passed'
      ? `${nameOfEntry(entry)} passed, so its informing entry can go: ${entry.link}`
      : [];
  });
}

export function informingLine(check: CheckResult, run: RunResult): string | undefined {
  const entry = entryFor(run.informing, check);
  return entry && `Informing until ${entry.until}, so it does not block: ${entry.link}`;
}

export function warningsOf(run: RunResult): string[] {
  return [...mixedBuilds(run), ...run.warnings, ...needlessEntries(run)];
}

/** The cluster is as it was found. What is written mid-run stays if the run is killed, whatever it has changed since. */
export function isAsFound(run: RunResult): boolean {
  return run.restored && run.finished && !run.permanentChanges?.length;
}

export function permanentChangeLines(run: RunResult): string[] {
  return (run.permanentChanges ?? []).map((change) => `Permanent change: ${change}`);
}

/** A build, and the day on which the check ran on it. */
export function dated(build: string, date: string | undefined): string {
  return date ? `${build} (${date})` : build;
}

/** Such as "New: last good build A (2026-03-01), first bad build B (2026-03-02), flipped once." */
export function trendLine({ trend }: CheckResult): string | undefined {
  if (!trend) return undefined;
  const good = trend.lastGoodBuild
    ? `last good build ${dated(trend.lastGoodBuild, trend.lastGoodDate)}`
    : 'no good build on record';
  const flips = ['never flipped', 'flipped once'][trend.flips] ?? `flipped ${trend.flips} times`;
  return `${trend.standing ? 'Standing' : 'New'}: ${good}, first bad build ${dated(trend.firstBadBuild, trend.firstBadDate)}, ${flips}.`;
}

/** For a check that `--repeat` ran several times. A round that never began is not counted. */
export function repeatsOf({ attempts = [] }: CheckResult): Record<'runs' | 'failed' | 'broken', number> | undefined {
  if (!attempts.some(({ round }) => round)) return undefined;
  const ran = attempts.filter(({ status, round, durationMs }) => status !== 'skipped' && (round ?? durationMs > 0));
  const having = (status: Status): number => ran.filter((attempt) => attempt.status === status).length;
  return ran.length > 0 ? { runs: ran.length, failed: having('failed'), broken: having('broken') } : undefined;
}

/** Such as "Flaky. Attempts: failed, passed.", or "Failed 2 of 10 runs." */
export function attemptsLine(check: CheckResult): string | undefined {
  const [{ attempts, flaky }, repeats] = [check, repeatsOf(check)];
  if (repeats)
    return `${flaky ? 'Flaky. ' : ''}Failed ${repeats.failed} of ${count(repeats.runs, 'run')}${repeats.broken > 0 ? `, and broke in ${repeats.broken}` : ''}.`;
  if (!attempts || attempts.every(({ status }) => status === 'skipped')) return undefined;
  return `${flaky ? 'Flaky. ' : ''}Attempts: ${attempts.map(({ status }) => status).join(', ')}.`;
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

/** Such as `In step: Apply > Compare, at team/a.spec.ts:12`. */
export function placeOf({ stoppedIn, at }: Pick<CheckResult, 'stoppedIn' | 'at'>): string | undefined {
  if (stoppedIn.length === 0) return at && `At ${at}`;
  return `In step: ${stoppedIn.join(' > ')}${at ? `, at ${at}` : ''}`;
}
