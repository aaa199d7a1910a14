import { blockingPartsOf, entryFor, isForWholeBug, isTroubled } from './informing.ts';
import type { Attempt, BugInfo, CheckResult, InformingBug, RunResult, Status } from './result.ts';

export const exitCodes = { verified: 0, regression: 1, usage: 2, inconclusive: 3, SIGINT: 130, SIGTERM: 143 } as const;

export interface BugVerdict extends BugInfo {
  status: Status;
  required: boolean;
  /** An entry for the whole bug, or else one of those that cover all its trouble. */
  informing?: InformingBug;
  /** `--grep` left out some of its checks, and the others passed. Its status is `skipped`. */
  passedInPart?: true;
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

export function bugStatus(checks: Attempt[]): Status {
  if (checks.some((check) => check.status === 'failed')) return 'failed';
  if (checks.some((check) => check.status === 'broken')) return 'broken';
  const passed = new Set(checks.filter((check) => check.status === 'passed').map((check) => check.title));
  return passed.size > 0 && checks.every((check) => check.optIn || passed.has(check.title)) ? 'passed' : 'skipped';
}

/** The results of one bug that the exit code goes by. */
function blockingResults(checks: CheckResult[], informing: InformingBug[]): Attempt[] {
  const covered = new Set(checks.filter((check) => entryFor(informing, check)).map(({ title }) => title));
  // A known failure on one cluster is not made up for by asking for a pass on another.
  const isExcused = ({ status, title, optIn }: Attempt): boolean =>
    status === 'skipped' && (covered.has(title) || (optIn && covered.size > 0));
  return checks.flatMap((check) => blockingPartsOf(informing, check)).filter((result) => !isExcused(result));
}

const chosen = (results: Attempt[]): Attempt[] => results.filter(({ leftOut }) => !leftOut);

/** The only place where a run result becomes a verdict and an exit code. */
export function conclude(run: RunResult): Verdict {
  const checksOf = groupBy(run.checks, ({ bug }) => bug);
  const judged = run.bugs.map((info): { bug: BugVerdict; results: Attempt[]; counts: boolean } => {
    const checks = checksOf.get(info.id) ?? [];
    const entries = run.informing.filter(({ bug }) => bug === info.id);
    const [status, results] = [bugStatus(checks), blockingResults(checks, entries)];
    const known = results.some(isTroubled) ? undefined : checks.find(isTroubled);
    const bug: BugVerdict = {
      ...info,
      status,
      required: run.required.includes(info.id),
      informing: entries.find(isForWholeBug) ?? (known && entryFor(entries, known)),
      ...(status === 'skipped' && bugStatus(chosen(checks)) === 'passed' && { passedInPart: true }),
    };
    return { bug, results, counts: results.length > 0 || entries.length === 0 };
  });
  const bugs = judged.map(({ bug }) => bug);
  const having = (status: Status): BugVerdict[] =>
    judged.flatMap(({ bug, results, counts }) => (counts && bugStatus(results) === status ? bug : []));

  const regressions = having('failed').map(({ id }) =>
    checksOf.get(id)?.every((check) => check.status !== 'failed' || check.flaky || entryFor(run.informing, check))
      ? `${id} failed. It passed in another attempt, so it is flaky.`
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
  const hasPass = judged.some(({ results }) => bugStatus(chosen(results)) === 'passed');
  if (reasons.length === 0 && !hasPass) reasons.push('Nothing was verified.');
  if (run.interruptedBy) reasons.unshift(`Interrupted by ${run.interruptedBy}.`);
  const ofChecks = new Set([...regressions, ...broken]);
  const found = { reasons, reasonsBesideChecks: reasons.filter((reason) => !ofChecks.has(reason)), bugs };

  if (run.interruptedBy) return { exitCode: exitCodes[run.interruptedBy], outcome: 'interrupted', ...found };
  const outcome = regressions.length > 0 ? 'regression' : reasons.length > 0 ? 'inconclusive' : 'verified';
  return { exitCode: exitCodes[outcome], outcome, ...found };
}
