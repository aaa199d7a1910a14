// Takes as many turns as a group's checks need for their results.
import { covers, wholeCluster } from '../scenario/claims.ts';
import { excuseSteps } from '../scenario/given.ts';
import { listSome, withDetails } from '../scenario/outcomes.ts';
import type { StepResult } from '../scenario/result.ts';
import type { Check } from './catalog.ts';
import { claimsOf, type ScheduledCheck, type Group } from './schedule.ts';
import { Turn, type RunContext, type TimedOutcome, type Tried } from './turn.ts';

const namesOf = (checks: Check[]): string => listSome([...new Set(checks.map(({ bug }) => bug.id))]);

/** The outcome as it stands. A failure while sharing blames nobody yet. */
export function soFar({ outcome, sharedWith }: Tried): TimedOutcome {
  if (sharedWith.length === 0) return outcome;
  const notes = [...outcome.notes, `It shared its set-up with ${namesOf(sharedWith)}.`];
  if (outcome.status !== 'failed') return { ...outcome, notes };
  const reason = withDetails(`It failed while sharing its set-up with ${namesOf(sharedWith)}:`, [outcome.reason]);
  const excused = structuredClone(outcome);
  excuseSteps(excused);
  return { ...excused, notes, status: 'broken', reason };
}

type Conclude = (check: Check, outcome: TimedOutcome) => void;

/** Each time that a check starts again it waits for more than before, or shares with fewer, so this ends. */
export async function runGroup(
  context: RunContext,
  group: Group,
  rank: number,
  conclude: Conclude,
  claims = claimsOf(group),
): Promise<void> {
  const scheduledOf = ({ check }: Tried): ScheduledCheck =>
    group.find((scheduled) => scheduled.check === check) ?? group[0];
  const again = async ([first, ...rest]: Tried[]): Promise<void> => {
    if (!first) return;
    const wanted = [first, ...rest].flatMap(({ conflict }) => [...(conflict?.had ?? []), ...(conflict?.lacked ?? [])]);
    const noting: Conclude = (check, outcome) => {
      const { steps, reason } = [first, ...rest].find((tried) => tried.check === check)?.outcome ?? first.outcome;
      const notes = steps.length > 0 ? [`It was stopped and started again. ${reason}`] : [];
      conclude(check, { ...outcome, notes: [...notes, ...outcome.notes] });
    };
    await runGroup(context, [scheduledOf(first), ...rest.map(scheduledOf)], rank, noting, wanted);
  };
  const alone = async (tried: Tried): Promise<{ tried: Tried; outcome: TimedOutcome }> => {
    let { outcome } = tried;
    await runGroup(context, [scheduledOf(tried)], rank, (_check, concluded) => (outcome = concluded));
    return { tried, outcome };
  };

  const all = await Turn.take(context, group, claims, rank);
  const stopped = all.filter((tried) => tried.conflict);
  const suspects = all.filter(({ sharedWith, outcome }) => sharedWith.length > 0 && outcome.status === 'failed');
  for (const tried of all)
    if (!stopped.includes(tried) && !suspects.includes(tried)) conclude(tried.check, soFar(tried));
  // Those who only lacked something that they can share, such as their node, stay together.
  const together = stopped.filter(
    ({ conflict }) => conflict?.lacked.length && !conflict.lacked.some((claim) => covers(claim, wholeCluster)),
  );
  const apart = stopped.filter((tried) => !together.includes(tried)).map((tried) => [tried]);
  const [retried] = await Promise.all([Promise.all(suspects.map(alone)), ...[together, ...apart].map(again)]);

  const hasCulprit = retried.some(
    ({ tried, outcome }) =>
      tried.sharedWorkFailed &&
      outcome.status === 'failed' &&
      outcome.stoppedIn.join() === tried.outcome.stoppedIn.join(),
  );
  for (const { tried, outcome } of retried) conclude(tried.check, afterTrialAlone(tried, outcome, hasCulprit));
}

function afterTrialAlone(tried: Tried, alone: TimedOutcome, hasCulprit: boolean): TimedOutcome {
  const others = namesOf(tried.sharedWith);
  // Shared work that failed for one check's bug says nothing against the rest.
  if (alone.status === 'failed' || (alone.status === 'passed' && tried.sharedWorkFailed && hasCulprit)) {
    const sentence = withDetails(`It was run alone, after it had failed while sharing its set-up with ${others}:`, [
      tried.outcome.reason,
    ]);
    return { ...alone, notes: [...alone.notes, sentence] };
  }
  const whileSharing = soFar(tried);
  const { status, reason, stoppedIn, ...findings } = alone;
  const step: StepResult = { ...findings, name: 'Run it again alone', role: 'alone', status };
  const finding =
    status === 'passed'
      ? 'Alone it passed, so what these checks set up does not work together.'
      : withDetails('Alone it gave no verdict:', [reason]);
  return {
    ...whileSharing,
    reason: `${whileSharing.reason}\n${finding}`,
    steps: [...whileSharing.steps, step],
    durationMs: alone.startMs + alone.durationMs - whileSharing.startMs,
  };
}
