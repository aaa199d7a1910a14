// Takes as many turns as a party's checks need for their results.
import type { Claim } from '../scenario/claims.ts';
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

export async function perform(
  stage: Stage,
  party: Party,
  rank: number,
  conclude: (check: Check, outcome: TimedOutcome) => void,
): Promise<void> {
  const bookingOf = ({ check }: Tried): Booking => party.find((booking) => booking.check === check) ?? party[0];
  /** Each time round it waits for more than before, so this ends. */
  const byItself = async (booking: Booking, claims: Claim[]): Promise<TimedOutcome> => {
    const [tried] = (await Turn.take(stage, [booking], claims, rank)) as [Tried];
    return tried.lacked ? byItself(booking, tried.lacked) : tried.outcome;
  };

  const first = await Turn.take(stage, party, claimsOf(party), rank);
  const suspects = first.filter(({ company, outcome }) => company.length > 0 && outcome.status === 'failed');
  const others = first
    .filter((tried) => !suspects.includes(tried))
    .map(async (tried) =>
      conclude(tried.check, tried.lacked ? await byItself(bookingOf(tried), tried.lacked) : soFar(tried)),
    );
  const retried = await Promise.all(
    suspects.map(async (tried) => ({ tried, alone: await byItself(bookingOf(tried), claimsOf([bookingOf(tried)])) })),
  );
  const hasCulprit = retried.some(({ alone }) => alone.status === 'failed');
  for (const { tried, alone } of retried) conclude(tried.check, afterTrialAlone(tried, alone, hasCulprit));
  await Promise.all(others);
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
  const step: StepResult = { ...findings, name: 'Run it again alone', status };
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
