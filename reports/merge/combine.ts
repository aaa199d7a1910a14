// Several run results as one.
import type { CheckResult, RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { buildsOf, checkKey, claimName, mixedBuildsPrefix } from '../run-facts.ts';
import { oneLine } from '../text.ts';
import { addUp, amendsFor, decidingTry, sequelsOf, type Amends, type Sequel, type Try } from './attempts.ts';
import { visitsByCluster, type Visit } from './same-cluster.ts';

export interface InputRun {
  dir: string;
  run: RunResult;
}

interface Combined {
  run: RunResult;
  /** Where each check of the merged run came from, in their order. */
  origins: (InputRun & Try)[];
}

const notRestored = 'It was not restored.';
/** What a merge says of its inputs, for when it is an input itself. */
const wasCutShort = /^The run in .* (was interrupted by \w+|did not finish)\.$/;
const wasAbsent = /^The run in .* is missing: |run\.json cannot be read: /;

export function isAboutAbsentRun(problem: string): boolean {
  return wasAbsent.test(problem);
}

function incompleteness({ dir, run }: InputRun): string[] {
  if (run.interruptedBy) return [`The run in ${dir} was interrupted by ${run.interruptedBy}.`];
  return run.finished ? [] : [`The run in ${dir} did not finish.`];
}

function mixedBuilds(run: RunResult): string[] {
  const on = groupBy(run.clusters, ({ version }) => version);
  const builds = buildsOf(run).map(
    (build) =>
      `${build} on ${on
        .get(build)
        ?.map(({ name }) => name)
        .join(', ')}`,
  );
  return builds.length > 1 ? [`${mixedBuildsPrefix}${builds.join('; ')}.`] : [];
}

/** For each check that was run on one cluster, its tries, oldest first. */
function triesOf(visits: Visit<InputRun>[]): [InputRun & Try, ...(InputRun & Try)[]][] {
  const tries = visits.flatMap(({ input, checks }) => {
    // Two checks of one run may share a title.
    const taken = new Set<string>();
    return checks.map((check) => ({ ...input, check, key: claimName(checkKey(check), taken) }));
  });
  const startOf = ({ run, check }: Try): number => check.startMs || run.startMs;
  return [...groupBy(tries, ({ key }) => key).values()].map((all) => all.sort((a, b) => startOf(a) - startOf(b)));
}

/** Takes over what a run says beside its checks. What later attempts have made up for is only a warning. */
function addRunFacts(merged: RunResult, input: InputRun, names: string[], amends: Amends): void {
  const { dir, run } = input;
  const place = `${names[0] ?? dir}: `;
  const located = (text: string): string => (names.length > 1 || text.startsWith(place) ? text : place + text);
  const add = (problem: string, isOver: boolean): unknown =>
    isOver ? merged.warnings.push(`In an earlier attempt: ${problem}`) : merged.problems.push(problem);
  const isOver = (problem: string): boolean => {
    if (problem.endsWith(notRestored)) return amends.restored;
    return wasCutShort.test(problem) ? amends.completed : !isAboutAbsentRun(problem) && amends.answers(problem);
  };

  for (const problem of incompleteness(input)) add(problem, amends.completed);
  for (const problem of run.problems) add(located(problem), isOver(problem));
  if (!run.restored && run.finished && names.length === 1) add(located(notRestored), amends.restored);
  // A run that was killed cannot vouch for its cluster.
  merged.restored &&= (run.restored && (run.finished || run.interruptedBy !== undefined)) || amends.restored;
  merged.warnings.push(...run.warnings.filter((text) => !text.startsWith(mixedBuildsPrefix)).map(located));
}

/** One job's settings must not silence a failure that blocks in another's. */
function addInformingMarks(merged: RunResult, runs: RunResult[]): void {
  const marks = runs.flatMap((run) =>
    run.bugs.map(({ id }) => ({ id, mark: run.informing.find(({ bug }) => bug === id) })),
  );
  for (const [id, all] of groupBy(marks, (each) => each.id)) {
    if (all[0].mark && all.every(({ mark }) => mark)) merged.informing.push(all[0].mark);
    else if (all.some(({ mark }) => mark))
      merged.warnings.push(`${id} is informing in only some of the runs, so it blocks.`);
  }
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
    restored: true,
    problems: [...problems],
    warnings: [],
  };

  const origins: Combined['origins'] = [];
  const taken = new Set<string>();
  const namesIn = new Map(inputs.map((input): [InputRun, string[]] => [input, []]));
  const sequels = new Map<CheckResult, Sequel>();
  for (const visits of visitsByCluster(inputs)) {
    const name = claimName(oneLine(visits[0].cluster.name), taken);
    merged.clusters.push({ ...visits[0].cluster, name });
    for (const { input, cluster } of visits) {
      namesIn.get(input)?.push(name);
      // What lasted to the end of one attempt is not known to have lasted into the next.
      const [isLast, endMs] = [input === visits.at(-1)?.input, input.run.startMs + input.run.durationMs];
      for (const change of input.run.clusterChanges ?? [])
        if (change.cluster === cluster.name)
          (merged.clusterChanges ??= []).push({ ...(!isLast && { endMs }), ...change, cluster: name });
    }
    for (const tries of triesOf(visits)) {
      merged.checks.push(addUp(tries, name));
      origins.push(decidingTry(tries));
      for (const [check, sequel] of sequelsOf(tries)) sequels.set(check, sequel);
    }
  }
  for (const [input, names] of namesIn) addRunFacts(merged, input, names, amendsFor(input.run, sequels));
  addInformingMarks(merged, runs);
  merged.warnings = [...new Set([...mixedBuilds(merged), ...merged.warnings])];
  return { run: merged, origins };
}
