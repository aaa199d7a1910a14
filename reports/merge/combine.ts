// Several run results as one.
import { nameOfEntry } from '../../core/scenario/informing.ts';
import type { CheckResult, InformingBug, Problem, RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { checkKey, claimName } from '../run-facts.ts';
import { oneLine } from '../text.ts';
import {
  addUp,
  resolvedIn,
  decidingTry,
  laterAttemptsOf,
  type Resolved,
  type LaterAttempts,
  type Try,
} from './attempts.ts';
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

function incompleteness({ dir, run }: InputRun): Problem[] {
  if (run.finished && !run.interruptedBy) return [];
  const how = run.interruptedBy ? `was interrupted by ${run.interruptedBy}` : 'did not finish';
  return [{ kind: 'incomplete', text: `The run in ${dir} ${how}.` }];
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
function addRunFacts(merged: RunResult, input: InputRun, names: string[], resolved: Resolved): void {
  const { dir, run } = input;
  const located = (text: string): string => (run.merged || names.length > 1 ? text : `${names[0] ?? dir}: ${text}`);
  const add = (problem: Problem): unknown =>
    resolved[problem.kind]
      ? merged.warnings.push(`In an earlier attempt: ${problem.text}`)
      : merged.problems.push(problem);

  incompleteness(input).forEach(add);
  // Which shards are missing is worked out anew for each merge.
  for (const { kind, text } of run.problems) if (kind !== 'missing-shard') add({ kind, text: located(text) });
  if (!run.restored && run.finished && !run.merged && names.length === 1)
    add({ kind: 'cleanup', text: located('It was not restored.') });
  // A run that was killed cannot vouch for its cluster.
  merged.restored &&= (run.restored && (run.finished || run.interruptedBy !== undefined)) || resolved.cleanup;
  merged.warnings.push(...run.warnings.map(located));
  if (run.permanentChanges) (merged.permanentChanges ??= []).push(...run.permanentChanges.map(located));
  if (run.shards) (merged.shards ??= []).push(...run.shards);
}

/** One job's settings must not silence a failure that blocks in another's. */
function addInformingMarks(merged: RunResult, runs: RunResult[]): void {
  const includes = (wide: InformingBug, { bug, check, match }: InformingBug): boolean =>
    wide.bug === bug && (wide.check ?? check) === check && (wide.match ?? match) === match;
  for (const mark of runs.flatMap(({ informing }) => informing)) {
    const concerned = runs.filter(({ bugs }) => bugs.some(({ id }) => id === mark.bug));
    const agreeing = concerned.filter(({ informing }) => informing.some((other) => includes(other, mark)));
    if (agreeing.length === 0 || merged.informing.some((other) => includes(other, mark))) continue;
    if (agreeing.length === concerned.length) merged.informing.push(mark);
    else merged.warnings.push(`${nameOfEntry(mark)} is informing in only some of the runs, so it blocks.`);
  }
}

export function combine(inputs: InputRun[], required: string[], problems: Problem[]): Combined {
  const runs = inputs.map(({ run }) => run);
  const startMs = runs.length > 0 ? Math.min(...runs.map((run) => run.startMs)) : Date.now();
  const merged: RunResult = {
    startMs,
    durationMs: Math.max(0, ...runs.map((run) => run.startMs + run.durationMs - startMs)),
    finished: true,
    merged: true,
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
  const laterAttempts = new Map<CheckResult, LaterAttempts>();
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
      for (const [check, following] of laterAttemptsOf(tries)) laterAttempts.set(check, following);
    }
  }
  for (const [input, names] of namesIn) addRunFacts(merged, input, names, resolvedIn(input.run, laterAttempts));
  addInformingMarks(merged, runs);
  merged.warnings = [...new Set(merged.warnings)];
  return { run: merged, origins };
}
