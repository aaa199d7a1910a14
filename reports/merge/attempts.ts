// What several attempts on one cluster and build add up to.
import type { Attempt, CheckResult, RunResult } from '../../core/scenario/result.ts';
import { isCleanup, isTroubled } from '../run-facts.ts';

/** A check as one run has it. */
export interface Try {
  run: RunResult;
  check: CheckResult;
}

/** It is broken only because its run never got to it, so nothing is known, not even whether it applies. */
export function neverBegan({ run, check }: Try): boolean {
  if (check.status !== 'broken' || check.steps.length > 0) return false;
  const cutShort = !run.finished || run.interruptedBy !== undefined;
  return cutShort || check.durationMs === 0 || run.problems.some((problem) => problem.endsWith(check.reason));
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
  return attempt;
}

/** The tries are oldest first. One that comes from a merge brings its own attempts. */
export function addUp(tries: [Try, ...Try[]], cluster: string): CheckResult {
  const all = tries.flatMap(({ check }) => check.attempts ?? [check]).map((check) => asAttempt(check, cluster));
  const attempts = [...new Map(all.map((each) => [`${each.startMs} ${each.status}`, each])).values()];
  attempts.sort((a, b) => a.startMs - b.startMs);
  const failure = attempts.findIndex(({ status }) => status === 'failed');
  const flaky = failure >= 0 && attempts.findLastIndex(({ status }) => status === 'passed') > failure;
  return { ...decidingTry(tries).check, cluster, ...(attempts.length > 1 && { attempts }), ...(flaky && { flaky }) };
}

/** How far later runs have made up for a run. */
export interface Amends {
  /** They have made up for its having been interrupted or killed. */
  completed: boolean;
  /** They show that nothing of it remains on the cluster. */
  restored: boolean;
  answers(problem: string): boolean;
}

/** What the tries that followed a check have done, any of them. */
export interface Sequel {
  ran?: boolean;
  skipped?: boolean;
  /** Passed or failed. Whatever the check wrote before, it has then written again. */
  ranThrough?: boolean;
  /** A run writes nothing while another's changes remain, so one that wrote and cleaned up has found none. */
  cleanedUp?: boolean;
}

/** The tries are oldest first. */
export function sequelsOf(tries: Try[]): [CheckResult, Sequel][] {
  let later: Sequel = {};
  return tries.toReversed().map((each) => {
    const [{ status, steps }, sequel] = [each.check, later];
    later = {
      ran: sequel.ran || (status !== 'skipped' && !neverBegan(each)),
      skipped: sequel.skipped || status === 'skipped',
      ranThrough: sequel.ranThrough || status === 'passed' || status === 'failed',
      cleanedUp: sequel.cleanedUp || steps.some((step) => isCleanup(step) && step.status === 'passed'),
    };
    return [each.check, sequel];
  });
}

export function amendsFor(run: RunResult, sequels: Map<CheckResult, Sequel>): Amends {
  const troubled = run.checks.filter(isTroubled);
  const applying = run.checks.filter(({ status }) => status !== 'skipped');
  const later =
    (what: keyof Sequel) =>
    (check: CheckResult): boolean =>
      sequels.get(check)?.[what] === true;
  const settled = (check: CheckResult): boolean =>
    later('ran')(check) || (neverBegan({ run, check }) && later('skipped')(check));

  const repeated = applying.length > 0 && applying.every(settled);
  const completed = repeated || (troubled.length > 0 && troubled.every(settled));
  const toldByChecks = (problem: string): boolean =>
    troubled.some(
      ({ bug, reason }) => problem.includes(bug) || reason.split('\n').some((line) => line && problem.includes(line)),
    );
  return {
    completed,
    restored:
      completed &&
      (applying.some(later('cleanedUp')) || ((run.restored || repeated) && troubled.every(later('ranThrough')))),
    // What went wrong outside the checks may have touched any of them.
    answers: (problem) => repeated || (completed && toldByChecks(problem)),
  };
}
