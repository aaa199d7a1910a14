// Which checks go together, in what order, and when each is expected to start.
import { calm, conflicts, covers, disturbance, wholeCluster, type Claim } from '../scenario/claims.ts';
import type { Offer } from '../scenario/company.ts';
import { besideOf, type Check } from './catalog.ts';
import type { Estimate, TimeLimit } from './estimates.ts';
import { hasRoom } from './scheduler.ts';

/** What planning has learnt about a check. */
export interface Booking {
  check: Check;
  /** How it is expected to end without running, if so. */
  obstacle?: { status: 'skipped' | 'broken'; reason: string };
  claims: Claim[];
  offer?: Offer;
  estimate: Estimate;
}

/** One check, or several that share something, as the scheduler sees them. */
export type Party = [Booking, ...Booking[]];

/** What a check has from its options alone. */
export function basicClaims(check: Check): Claim[] {
  const beside = besideOf(check);
  if (beside === 'nothing') return [wholeCluster];
  return [{ ...wholeCluster, how: 'keep' }, ...(beside === 'harmless' ? [calm] : [])];
}

/** What the party waits for. What its needs choose, they claim once it has started. */
export function claimsOf(party: Booking[]): Claim[] {
  return party.flatMap(({ check, claims }) => [...basicClaims(check), ...claims.filter(({ chosen }) => !chosen)]);
}

export function longestOf(party: Booking[]): Estimate {
  return party.map(({ estimate }) => estimate).reduce((one, other) => (other.totalMs > one.totalMs ? other : one));
}

export function goTogether(one: Offer | undefined, other: Offer | undefined): boolean {
  return !!one && !!other && one.what === other.what && one.goesWith(other.wish) && other.goesWith(one.wish);
}

/**
 * The checks that may overlap, in the order in which they get their claims. Those that need a calm cluster come before
 * any disturbance, since operators take a while to recover from one. Then the longest go first, and last
 * those whose needs take the whole cluster.
 */
export function partiesOf(bookings: Booking[]): Party[] {
  const parties: Party[] = [];
  for (const booking of bookings) {
    const { offer, obstacle } = booking;
    const company =
      offer &&
      !obstacle &&
      parties.find((party) => party.every((other) => !other.obstacle && goTogether(offer, other.offer)));
    if (company) company.push(booking);
    else parties.push([booking]);
  }
  const stageOf = (party: Party): number => {
    const claims = claimsOf(party);
    if (party[0].check.disrupts) return claims.some((claim) => covers(claim, wholeCluster)) ? 2 : 1;
    return claims.some((claim) => conflicts(claim, disturbance)) ? 0 : 1;
  };
  return parties.sort(
    (one, other) => stageOf(one) - stageOf(other) || longestOf(other).totalMs - longestOf(one).totalMs,
  );
}

export function overlaps(check: Check, jobs: number): boolean {
  return jobs > 1 && besideOf(check) !== 'nothing';
}

export interface Slot {
  party: Party;
  /** Absent if the time limit leaves no room for it. */
  startsAfterMs?: number;
}

/** Plays the run through with the estimates. */
export function foresee(bookings: Booking[], jobs: number, limit: TimeLimit): Slot[] {
  const overlapping = bookings.filter(({ check }) => overlaps(check, jobs));
  const stages = bookings.flatMap((booking): Party[][] =>
    !overlaps(booking.check, jobs) ? [[[booking]]] : booking === overlapping[0] ? [partiesOf(overlapping)] : [],
  );
  const slots: Slot[] = [];
  let nowMs = 0;
  for (let waiting of stages) {
    let running: { claims: Claim[]; endMs: number }[] = [];
    while (waiting.length + running.length > 0) {
      waiting = waiting.filter((party) => {
        const [claims, estimate] = [claimsOf(party), longestOf(party)];
        const held = running.map((other) => other.claims);
        if (running.length >= jobs || !claims.every((claim) => hasRoom(claim, held))) return true;
        const fits = limit.allowanceFor(estimate, nowMs) !== undefined;
        slots.push({ party, ...(fits && { startsAfterMs: nowMs }) });
        if (fits) running.push({ claims, endMs: nowMs + estimate.totalMs });
        return false;
      });
      if (running.length > 0) nowMs = Math.min(...running.map(({ endMs }) => endMs));
      running = running.filter(({ endMs }) => endMs > nowMs);
    }
  }
  return slots;
}
