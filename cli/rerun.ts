// `--rerun DIR`: which checks are worth a second attempt.
import { resolveKubeconfig } from '../core/cluster/connection/kubeconfig.ts';
import type { Bug, Check } from '../core/run/catalog.ts';
import type { Selection } from '../core/run/selection.ts';
import { messageOf, UsageError } from '../core/scenario/outcomes.ts';
import type { CheckResult, Problem, RunResult } from '../core/scenario/result.ts';
import { bugStatus, conclude, groupBy } from '../core/scenario/verdict.ts';
import type { LoadedSettings } from '../core/settings/load.ts';
import type { Settings } from '../core/settings/schema.ts';
import { readEarlierAttempt } from '../reports/index.ts';
import { neverBegan } from '../reports/merge/attempts.ts';
import { checkKey, isLab, isTroubled } from '../reports/run-facts.ts';

const keyOf = ({ bug, title }: Check): string => checkKey({ bug: bug.id, title });
const listed = (ids: string[]): string => [...new Set(ids)].join(', ');

const isAboutAbsentRun = ({ kind }: Problem): boolean => kind === 'missing-run' || kind === 'missing-shard';

function serverOf({ kubeconfig, context }: Settings): string | undefined {
  try {
    return resolveKubeconfig({ kubeconfig, context }).cluster.server;
  } catch {
    return undefined; // A run that needs the kubeconfig says what is wrong with it.
  }
}

/** Of a merged folder, the results of the cluster that this run is for, if that can be told before connecting. */
function resultsHere(earlier: RunResult, settings: Settings): CheckResult[] {
  if (earlier.clusters.length < 2) return earlier.checks;
  const named = earlier.clusters.filter(({ name }) => name === settings.clusterName);
  // Through a hub, results may be filed under a second cluster. A fresh lab has another address.
  const byAddress = named.length === 0 && !settings.hubKubeconfig && !earlier.clusters.every(isLab);
  const server = byAddress ? serverOf(settings) : undefined;
  const names = [...named, ...earlier.clusters.filter((cluster) => cluster.server === server)].map(({ name }) => name);
  return names.length > 0 ? earlier.checks.filter(({ cluster }) => names.includes(cluster)) : earlier.checks;
}

/** Trouble outside the checks, such as an interruption after the last one, names no check and may have touched any. */
function mustRepeatAll(run: RunResult): boolean {
  if (run.checks.some(isTroubled)) return false;
  return !run.finished || !run.restored || !!run.interruptedBy || !run.problems.every(isAboutAbsentRun);
}

/** Bugs that this run must verify, so that it is not green for having skipped what it came for. */
function bugsToRequire(earlier: RunResult, here: CheckResult[], wanted: Set<CheckResult>): string[] {
  return [...groupBy(here, ({ bug }) => bug)].flatMap(([id, checks]) => {
    const again = checks.filter((check) => wanted.has(check));
    const atBest = bugStatus(checks.map((check) => (wanted.has(check) ? { ...check, status: 'passed' } : check)));
    const applies = again.some((check) => !neverBegan({ run: earlier, check }));
    const informing = earlier.informing.some(({ bug }) => bug === id);
    return applies && atBest === 'passed' && !informing ? [id] : [];
  });
}

/** The selection without what needs no second attempt. Throws UsageError if there is no run, or nothing to repeat. */
export async function narrowForRerun(selection: Selection, bugs: Bug[], loaded: LoadedSettings): Promise<Selection> {
  const { settings, placeOf } = loaded;
  const dir = settings.rerun;
  if (dir === undefined) return selection;
  const refusal = (text: string): UsageError => new UsageError(`${placeOf(['rerun'])}: ${text}`);
  const earlier = await readEarlierAttempt(dir).catch((error: unknown) => Promise.reject(refusal(messageOf(error))));

  const everything = mustRepeatAll(earlier);
  const isWanted = (check: CheckResult): boolean => (everything ? check.status !== 'skipped' : isTroubled(check));
  if (!earlier.checks.some(isWanted)) {
    const { reasons } = conclude(earlier);
    throw refusal(
      [`There is nothing to rerun: no check failed, broke or was left unfinished in ${dir}.`, ...reasons].join('\n'),
    );
  }
  const here = resultsHere(earlier, settings);
  const wanted = here.filter(isWanted);

  const declared = new Set(bugs.flatMap(({ checks }) => checks.map(keyOf)));
  const gone = wanted.filter((check) => !declared.has(checkKey(check)));
  const [wantedKeys, earlierKeys] = [new Set(wanted.map(checkKey)), new Set(earlier.checks.map(checkKey))];
  // A check that the earlier run does not know may be one that is gone, under a new title.
  const succeeds = (check: Check): boolean =>
    !earlierKeys.has(keyOf(check)) && gone.some(({ bug }) => bug === check.bug.id);
  const checks = selection.checks.filter((check) => wantedKeys.has(keyOf(check)) || succeeds(check));
  const running = new Set(checks.map(({ bug }) => bug.id));
  const lost = gone.filter(({ bug }) => !running.has(bug));
  const leftOut = wanted.filter((check) => !running.has(check.bug) && !lost.includes(check));

  const omissions = [
    ...(lost.length > 0 ? [`No spec has these checks of ${dir} any more: ${listed(lost.map(checkKey))}.`] : []),
    ...(leftOut.length > 0
      ? [`These bugs need a rerun, but are not selected: ${listed(leftOut.map(({ bug }) => bug))}.`]
      : []),
  ];
  // One cluster or shard of several may have nothing to do, and still leaves a run for the merge.
  if (checks.length === 0 && wanted.length > 0 && !settings.shard) throw refusal(omissions.join('\n'));

  const passedBefore = new Set(conclude(earlier).bugs.flatMap(({ id, status }) => (status === 'passed' ? [id] : [])));
  const isDue = (id: string): boolean => running.has(id) || lost.some(({ bug }) => bug === id);
  return {
    ...selection,
    checks,
    named: [...selection.named, ...earlier.required],
    required: [
      ...new Set([
        ...selection.required.filter((id) => running.has(id) || !passedBefore.has(id)),
        ...[...earlier.required, ...bugsToRequire(earlier, here, new Set(wanted))].filter(isDue),
      ]),
    ],
    warnings: [
      ...selection.warnings,
      ...omissions,
      ...(everything
        ? [`The problem in ${dir} belongs to no single check, so every check that ran there runs again.`]
        : []),
      ...earlier.problems
        .filter((problem) => isAboutAbsentRun(problem) || problem.kind === 'left-behind')
        .map(({ text }) => `A rerun cannot fix this: ${text}`),
    ],
  };
}
