// Several run results as one.
import type { CheckResult, RunResult } from '../../helpers/scenario/result.ts';
import { buildsOf, claimName, clustersOf, mixedBuildsPrefix } from '../run-facts.ts';
import { oneLine } from '../text.ts';

export interface InputRun {
  dir: string;
  run: RunResult;
}

interface Combined {
  run: RunResult;
  /** Where each check of the merged run came from. */
  origins: Map<CheckResult, { dir: string; check: CheckResult }>;
}

function incompleteness({ dir, run }: InputRun): string[] {
  if (run.interruptedBy) return [`The run in ${dir} was interrupted by ${run.interruptedBy}.`];
  return run.finished ? [] : [`The run in ${dir} did not finish.`];
}

function mixedBuilds(run: RunResult): string[] {
  const on = (build: string): string[] =>
    run.clusters.filter(({ version }) => version === build).map(({ name }) => name);
  const builds = buildsOf(run).map((build) => `${build} on ${on(build).join(', ')}`);
  return builds.length > 1 ? [`${mixedBuildsPrefix}${builds.join('; ')}.`] : [];
}

export function combine(inputs: InputRun[], required: string[], problems: string[]): Combined {
  const runs = inputs.map(({ run }) => run);
  const startMs = runs.length > 0 ? Math.min(...runs.map((run) => run.startMs)) : Date.now();
  const merged: RunResult = {
    startMs,
    durationMs: Math.max(0, ...runs.map((run) => run.startMs + run.durationMs - startMs)),
    finished: true,
    clusters: [],
    bugs: [...new Map(runs.flatMap((run) => run.bugs.map((bug) => [bug.id, bug] as const))).values()],
    checks: [],
    required: [...new Set([...required, ...runs.flatMap((run) => run.required)])],
    informing: [],
    // A run that was killed cannot vouch for its cluster.
    restored: runs.every((run) => run.restored && (run.finished || run.interruptedBy !== undefined)),
    problems: [...problems, ...inputs.flatMap(incompleteness)],
    warnings: [],
  };

  const origins: Combined['origins'] = new Map();
  const taken = new Set<string>();
  for (const { dir, run } of inputs) {
    const names: string[] = [];
    for (const cluster of clustersOf(run)) {
      const name = claimName(oneLine(cluster.name), taken);
      names.push(name);
      merged.clusters.push({ ...cluster, name });
      for (const check of run.checks.filter((candidate) => candidate.cluster === cluster.name)) {
        const renamed = { ...check, cluster: name };
        merged.checks.push(renamed);
        origins.set(renamed, { dir, check });
      }
    }
    const located = (text: string): string => (names.length > 1 ? text : `${names[0] ?? dir}: ${text}`);
    merged.problems.push(...run.problems.map(located));
    if (!run.restored && run.finished && names.length === 1) merged.problems.push(located('It was not restored.'));
    merged.warnings.push(...run.warnings.filter((text) => !text.startsWith(mixedBuildsPrefix)).map(located));
  }

  // One job's settings must not silence a failure that blocks in another's.
  for (const { id } of merged.bugs) {
    const marks = runs
      .filter((run) => run.bugs.some((bug) => bug.id === id))
      .map((run) => run.informing.find(({ bug }) => bug === id));
    if (marks[0] && marks.every(Boolean)) merged.informing.push(marks[0]);
    else if (marks.some(Boolean)) merged.warnings.push(`${id} is informing in only some of the runs, so it blocks.`);
  }
  merged.warnings.unshift(...mixedBuilds(merged));
  return { run: merged, origins };
}
