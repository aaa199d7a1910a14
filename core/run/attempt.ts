import { isRecorded } from '../scenario/chai-plugin.ts';
import { Crowded } from '../scenario/claims.ts';
import { now } from '../scenario/clock.ts';
import { show } from '../scenario/expectations.ts';
import { attach } from '../scenario/findings.ts';
import { Inconclusive, messageOf, statusOf } from '../scenario/outcomes.ts';
import { noFindings, type CheckResult, type Findings } from '../scenario/result.ts';
import { here, Scope, type Progress } from '../scenario/scope.ts';
import { stepWithRole, unfinishedSteps } from '../scenario/step.ts';
import { formatDuration } from '../settings/duration.ts';
import type { Settings } from '../settings/schema.ts';
import { judge } from './judge.ts';

export type Outcome = Pick<CheckResult, 'status' | 'reason' | 'stoppedIn'> & Findings;

/** Runs a check's body under its deadline, and gathers the evidence if it does not pass. Never throws. */
export async function attempt(
  body: () => Promise<void>,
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

  try {
    await scope.run(() => body().then(requireEveryStepPassed), stopOn);
    return { ...structuredClone(scope.findings), status: 'passed', reason: '', stoppedIn: [] };
  } catch (error) {
    for (const open of unfinishedSteps(scope.findings)) open.durationMs = now() - open.startMs;
    // A copy, which whatever is still running in the stopped check cannot reach.
    const outcome: Outcome = {
      ...structuredClone(scope.findings),
      status: statusOf(error),
      reason: messageOf(error),
      stoppedIn: scope.failures.get(error) ?? openSteps,
    };
    if (outcome.status === 'failed') {
      if (!isRecorded(error)) noteForeignAssertion(error, outcome);
      await judge(outcome, scope, stopOn);
    }
    if (outcome.status !== 'skipped' && !(error instanceof Crowded) && scope.evidence.size > 0)
      outcome.steps.push(...(await gatherEvidence(scope, outcome.reason, stopOn)).steps);
    return outcome;
  } finally {
    clearTimeout(timer);
  }
}

/** A forgotten `await` must not turn a failing step into a pass. */
function requireEveryStepPassed(): void {
  const { findings, failures } = here().scope;
  for (const error of failures.keys()) throw error;
  const [open] = unfinishedSteps(findings);
  if (open)
    throw new Inconclusive(`The check ended while its step "${open.name}" was still running. Is an await missing?`);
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
