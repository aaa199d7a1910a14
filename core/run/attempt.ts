import { setImmediate } from 'node:timers/promises';
import { ClaimConflict } from '../scenario/claims.ts';
import { now } from '../scenario/clock.ts';
import { show } from '../scenario/expectations.ts';
import { attach } from '../scenario/findings.ts';
import { excuseSteps } from '../scenario/given.ts';
import { locationIn } from '../scenario/location.ts';
import { failedComparisons, Inconclusive, messageOf, statusOf } from '../scenario/outcomes.ts';
import { noFindings, type CheckResult, type Findings } from '../scenario/result.ts';
import { Scope, type Failure, type Progress } from '../scenario/scope.ts';
import { decisiveOf, reasonOf, requireConclusive } from '../scenario/status.ts';
import { stepsIn, stepWithRole, unfinishedSteps } from '../scenario/step.ts';
import { formatDuration } from '../settings/duration.ts';
import type { Settings } from '../settings/schema.ts';
import { judge } from './judge.ts';

export type Outcome = Pick<CheckResult, 'status' | 'reason' | 'stoppedIn' | 'at'> & Findings;

/** Runs a check's body under its deadline, and gathers the evidence if it does not pass. Never throws. */
export async function attempt(
  body: () => Promise<unknown>,
  settings: Settings,
  progress: Progress,
  stopOn: AbortSignal,
): Promise<Outcome> {
  const scope = new Scope(settings, progress);
  const overdue = new Inconclusive(
    `The check did not end within ${formatDuration(settings.deadlines.check)} (deadlines.check), and was stopped.`,
  );
  const timer = setTimeout(() => scope.stop(overdue), settings.deadlines.check);
  let openSteps: string[] = [];
  scope.signal.addEventListener('abort', () => (openSteps = unfinishedSteps(scope.findings).map(({ name }) => name)));

  const runBody = async (): Promise<void> => {
    requireConclusive(scope, await body());
    // Lets an error that nobody has awaited come to light.
    await setImmediate();
  };
  const ending = await scope.run(runBody, stopOn).then(
    (): Failure[] => [],
    (error: unknown): Failure[] => [{ error, steps: openSteps }],
  );
  clearTimeout(timer);

  for (const open of unfinishedSteps(scope.findings)) open.durationMs = now() - open.startMs;
  // A copy, which whatever is still running in the stopped check cannot reach.
  const findings = structuredClone(scope.findings);
  const decisive = decisiveOf([...scope.failures, ...ending]);
  if (!decisive) return { ...findings, status: 'passed', reason: '', stoppedIn: [] };

  const { error, steps: stoppedIn } = decisive;
  const outcome: Outcome = { ...findings, status: statusOf(error), reason: reasonOf(decisive, scope), stoppedIn };
  const at = outcome.status === 'skipped' ? undefined : locationOf(error, outcome);
  if (at) outcome.at = at;
  if (outcome.status === 'failed') {
    if (!failedComparisons.has(error as object)) noteForeignAssertion(error, outcome);
    await judge(outcome, scope, stopOn);
  } else {
    excuseSteps(outcome);
  }
  if (outcome.status !== 'skipped' && !(error instanceof ClaimConflict) && scope.evidence.size > 0)
    outcome.steps.push(...(await gatherEvidence(scope, outcome.reason, stopOn)).steps);
  return outcome;
}

/** The assertion that did not hold, or else the call that threw, or else the step. */
function locationOf(error: unknown, outcome: Outcome): string | undefined {
  const step = stepsIn(outcome).findLast(
    ({ name, status }) => status !== 'passed' && name === outcome.stoppedIn.at(-1),
  );
  const assertion = (step ?? outcome).comparisons.find(({ holds }) => !holds);
  return assertion?.at ?? locationIn((error as Error | undefined)?.stack) ?? step?.at;
}

/** Another copy of chai, or node:assert, records nothing by itself. */
function noteForeignAssertion(error: unknown, outcome: Outcome): void {
  const { expected, actual } = error as { expected?: unknown; actual?: unknown };
  if (expected === undefined) return;
  outcome.comparisons.push({
    subject: outcome.stoppedIn.at(-1) ?? 'the assertion',
    expected: show(expected),
    actual: show(actual),
    holds: false,
  });
}

/** Best effort and brief, since cleanup is waiting. An interruption skips it. */
async function gatherEvidence(
  { evidence, settings, progress }: Scope,
  reason: string,
  stopOn: AbortSignal,
): Promise<Findings> {
  if (stopOn.aborted) return noFindings();
  const scope = new Scope(settings, progress);
  const timer = setTimeout(() => scope.stop(new Inconclusive('Out of time.')), settings.deadlines.request);
  const gatherAll = async (): Promise<void> => {
    await Promise.all(
      [...evidence.values()].map((gather) =>
        gather(reason).catch((error: unknown) => attach('Missing evidence', messageOf(error))),
      ),
    );
  };
  await scope.run(() => stepWithRole('evidence', 'Gather evidence', gatherAll), stopOn).catch(() => undefined);
  clearTimeout(timer);
  return structuredClone(scope.findings);
}
