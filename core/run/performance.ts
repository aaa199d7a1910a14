// Takes as many turns as a party's checks need for their results.
import { covers, wholeCluster } from '../scenario/claims.ts';
import { excuseSteps } from '../scenario/given.ts';
import { listSome, withDetails } from '../scenario/outcomes.ts';
import type { StepResult } from '../scenario/result.ts';
import type { Check } from './catalog.ts';
import { claimsOf, type Booking, type Party } from './schedule.ts';
import { Turn, type Stage, type TimedOutcome, type Tried } from './turn.ts';

const namesOf = (checks: Check[]): string => listSome([...new Set(checks.map(({ bug }) => bug.id))]);

/** The outcome as it stands. A failure in company blames nobody yet. */
export function soFar({ outcome, company }: Tried): TimedOutcome {
  if (company.length === 0) return outcome;
  const notes = [...outcome.notes, `It shared its set-up with ${namesOf(company)}.`];
  if (outcome.status !== 'failed') return { ...outcome, notes };
  const reason = withDetails(`It failed in company with ${namesOf(company)}:`, [outcome.reason]);
  const excused = structuredClone(outcome);
  excuseSteps(excused);
  return { ...excused, notes, status: 'broken', reason };
}

type Conclude = (check: Check, outcome: TimedOutcome) => void;

/** Each time that a check starts again it waits for more than before, or has less company, so this ends. */
export async function perform(
  stage: Stage,
  party: Party,
  rank: number,
  conclude: Conclude,
  claims = claimsOf(party),
): Promise<void> {
  const bookingOf = ({ check }: Tried): Booking => party.find((booking) => booking.check === check) ?? party[0];
  const again = async ([first, ...rest]: Tried[]): Promise<void> => {
    if (!first) return;
    const wanted = [first, ...rest].flatMap(({ crowded }) => [...(crowded?.had ?? []), ...(crowded?.lacked ?? [])]);
    const noting: Conclude = (check, outcome) => {
      const { steps, reason } = [first, ...rest].find((tried) => tried.check === check)?.outcome ?? first.outcome;
      const notes = steps.length > 0 ? [`It was stopped and started again. ${reason}`] : [];
      conclude(check, { ...outcome, notes: [...notes, ...outcome.notes] });
    };
    await perform(stage, [bookingOf(first), ...rest.map(bookingOf)], rank, noting, wanted);
  };
  const alone = async (tried: Tried): Promise<{ tried: Tried; outcome: TimedOutcome }> => {
    let { outcome } = tried;
    await perform(stage, [bookingOf(tried)], rank, (_check, concluded) => (outcome = concluded));
    return { tried, outcome };
  };

  const all = await Turn.take(stage, party, claims, rank);
  const crowded = all.filter((tried) => tried.crowded);
  const suspects = all.filter(({ company, outcome }) => company.length > 0 && outcome.status === 'failed');
  for (const tried of all)
    if (!crowded.includes(tried) && !suspects.includes(tried)) conclude(tried.check, soFar(tried));
  // Those who only lacked something that they can share, such as their node, stay together.
  const together = crowded.filter(
    ({ crowded }) => crowded?.lacked.length && !crowded.lacked.some((claim) => covers(claim, wholeCluster)),
  );
  const apart = crowded.filter((tried) => !together.includes(tried)).map((tried) => [tried]);
  const [retried] = await Promise.all([Promise.all(suspects.map(alone)), ...[together, ...apart].map(again)]);

  const hasCulprit = retried.some(
    ({ tried, outcome }) =>
      tried.letDown && outcome.status === 'failed' && outcome.stoppedIn.join() === tried.outcome.stoppedIn.join(),
  );
  for (const { tried, outcome } of retried) conclude(tried.check, afterTrialAlone(tried, outcome, hasCulprit));
}

function afterTrialAlone(tried: Tried, alone: TimedOutcome, hasCulprit: boolean): TimedOutcome {
  const company = namesOf(tried.company);
  // Shared work that failed for one check's bug says nothing against the rest.
  if (alone.status === 'failed' || (alone.status === 'passed' && tried.letDown && hasCulprit)) {
    const sentence = withDetails(`It was run alone, after it had failed in company with ${company}:`, [
      tried.outcome.reason,
    ]);
    return { ...alone, notes: [...alone.notes, sentence] };
  }
  const inCompany = soFar(tried);
  const { status, reason, stoppedIn, ...findings } = alone;
  const step: StepResult = { ...findings, name: 'Run it again alone', role: 'alone', status };
  const finding =
    status === 'passed'
      ? 'Alone it passed, so what these checks set up does not work together.'
      : withDetails('Alone it gave no verdict:', [reason]);
  return {
    ...inCompany,
    reason: `${inCompany.reason}\n${finding}`,
    steps: [...inCompany.steps, step],
    durationMs: alone.startMs + alone.durationMs - inCompany.startMs,
  };
}
