import type { BugInfo, CheckResult, InformingBug, RunResult, Status } from './result.ts';

export const exitCodes = { verified: 0, regression: 1, usage: 2, inconclusive: 3, SIGINT: 130, SIGTERM: 143 } as const;

export interface BugVerdict extends BugInfo {
  status: Status;
  required: boolean;
  informing?: InformingBug;
}

export interface Verdict {
  exitCode: number;
  outcome: 'verified' | 'regression' | 'inconclusive' | 'interrupted';
  /** Why the outcome is not `verified`, worst first. */
  reasons: string[];
  /** Those of the reasons that no failed or broken check accounts for. */
  reasonsBesideChecks: string[];
  bugs: BugVerdict[];
}

/** `Map.groupBy`, which Node.js 20 lacks. */
export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function bugStatus(checks: CheckResult[]): Status {
  if (checks.some((check) => check.status === 'failed')) return 'failed';
  if (checks.some((check) => check.status === 'broken')) return 'broken';
  const passed = new Set(checks.filter((check) => check.status === 'passed').map((check) => check.title));
  return passed.size > 0 && checks.every((check) => check.optIn || passed.has(check.title)) ? 'passed' : 'skipped';
}

/** The only place where a run result becomes a verdict and an exit code. */
export function conclude(run: RunResult): Verdict {
  const checksOf = groupBy(run.checks, ({ bug }) => bug);
  const bugs = run.bugs.map((bug): BugVerdict => ({
    ...bug,
    status: bugStatus(checksOf.get(bug.id) ?? []),
    required: run.required.includes(bug.id),
    informing: run.informing.find((mark) => mark.bug === bug.id),
  }));
  const blocking = bugs.filter((bug) => !bug.informing);
  const having = (status: Status): BugVerdict[] => blocking.filter((bug) => bug.status === status);

  const regressions = having('failed').map(({ id }) =>
    checksOf.get(id)?.every(({ status, flaky }) => status !== 'failed' || flaky)
      ? `${id} failed. It passed in a later attempt, so it is flaky.`
      : `${id} failed.`,
  );
  const broken = having('broken').map((bug) => `${bug.id} could not be verified.`);
  const doubts = [
    ...run.problems.map(({ text }) => text),
    ...(run.finished || run.interruptedBy ? [] : ['The run did not finish.']),
    ...(run.restored ? [] : ['The cluster is not restored.']),
    ...broken,
    ...having('skipped').flatMap((bug) => (bug.required ? [`${bug.id} is required but was skipped.`] : [])),
    ...run.required
      .filter((id) => !bugs.some((bug) => bug.id === id))
      .map((id) => `${id} is required but was not run.`),
  ];
  const reasons = [...regressions, ...doubts];
  if (reasons.length === 0 && having('passed').length === 0) reasons.push('Nothing was verified.');
  if (run.interruptedBy) reasons.unshift(`Interrupted by ${run.interruptedBy}.`);
  const ofChecks = new Set([...regressions, ...broken]);
  const found = { reasons, reasonsBesideChecks: reasons.filter((reason) => !ofChecks.has(reason)), bugs };

  if (run.interruptedBy) return { exitCode: exitCodes[run.interruptedBy], outcome: 'interrupted', ...found };
  const outcome = regressions.length > 0 ? 'regression' : reasons.length > 0 ? 'inconclusive' : 'verified';
  return { exitCode: exitCodes[outcome], outcome, ...found };
}
