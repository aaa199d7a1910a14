// What several attempts on one cluster and build add up to.
import type { Attempt, CheckResult, Problem, RunResult } from '../../core/scenario/result.ts';
import { isTroubled } from '../run-facts.ts';

/** A check as one run has it. */
export interface Try {
  run: RunResult;
  check: CheckResult;
}

/** It is broken only because its run never got to it, so nothing is known, not even whether it applies. */
export function neverBegan({ run, check }: Try): boolean {
  if (check.status !== 'broken' || check.steps.length > 0) return false;
  const cutShort = !run.finished || run.interruptedBy !== undefined;
  return cutShort || check.durationMs === 0;
}

/** A failure stands. Otherwise the last attempt that learned anything decides, and a skip never outweighs a result. */
export function decidingTry<T extends Try>(tries: [T, ...T[]]): T {
  return (
    tries.findLast(({ check }) => check.status === 'failed') ??
    tries.findLast((each) => each.check.status !== 'skipped' && !neverBegan(each)) ??
    tries.findLast(({ check }) => check.status === 'skipped') ??
    tries.at(-1) ??
    tries[0]
  );
}

function asAttempt(check: CheckResult, cluster: string): Attempt {
  const attempt = { ...check, cluster };
  delete attempt.attempts;
  delete attempt.flaky;
  delete attempt.trend;
  delete attempt.lastPass;
  return attempt;
}

/** The tries are oldest first. One that comes from a merge brings its own attempts. */
export function addUp(tries: [Try, ...Try[]], cluster: string): CheckResult {
  const all = tries.flatMap(({ check }) => check.attempts ?? [check]).map((check) => asAttempt(check, cluster));
  const attempts = [
    ...new Map(all.map((each) => [`${each.startMs} ${each.status} ${each.round?.nth}`, each])).values(),
  ];
  attempts.sort((a, b) => a.startMs - b.startMs);
  const failure = attempts.findIndex(({ status }) => status === 'failed');
  const flaky = failure >= 0 && attempts.findLastIndex(({ status }) => status === 'passed') > failure;
  return { ...decidingTry(tries).check, cluster, ...(attempts.length > 1 && { attempts }), ...(flaky && { flaky }) };
}

/** The kinds of problem of a run that later runs have made up for. */
export type Resolved = Record<Problem['kind'], boolean>;

/** What the tries that followed a check have done, any of them. */
export interface LaterAttempts {
  ran?: boolean;
  skipped?: boolean;
  /** Passed or failed. Whatever the check wrote before, it has then written again. */
  ranThrough?: boolean;
  /** A run writes nothing while another's changes remain, so one that wrote and cleaned up has found none. */
  cleanedUp?: boolean;
}

/** The tries are oldest first. */
export function laterAttemptsOf(tries: Try[]): [CheckResult, LaterAttempts][] {
  let later: LaterAttempts = {};
  return tries.toReversed().map((each) => {
    const [{ status, steps }, following] = [each.check, later];
    later = {
      ran: following.ran || (status !== 'skipped' && !neverBegan(each)),
      skipped: following.skipped || status === 'skipped',
      ranThrough: following.ranThrough || status === 'passed' || status === 'failed',
      cleanedUp: following.cleanedUp || steps.some((step) => step.role === 'cleanup' && step.status === 'passed'),
    };
    return [each.check, following];
  });
}

export function resolvedIn(run: RunResult, laterAttempts: Map<CheckResult, LaterAttempts>): Resolved {
  const troubled = run.checks.filter(isTroubled);
  const applying = run.checks.filter(({ status }) => status !== 'skipped');
  const later =
    (what: keyof LaterAttempts) =>
    (check: CheckResult): boolean =>
      laterAttempts.get(check)?.[what] === true;
  const settled = (check: CheckResult): boolean =>
    later('ran')(check) || (neverBegan({ run, check }) && later('skipped')(check));

  const repeated = applying.length > 0 && applying.every(settled);
  const completed = repeated || (troubled.length > 0 && troubled.every(settled));
  const restored =
    completed &&
    // A later cleanup shows only that the ledger was empty.
    !run.problems.some(({ kind }) => kind === 'left-behind') &&
    (applying.some(later('cleanedUp')) || ((run.restored || repeated) && troubled.every(later('ranThrough'))));
  return {
    incomplete: completed,
    cleanup: restored,
    other: repeated,
    'left-behind': false,
    'missing-run': false,
    'missing-shard': false,
  };
}
