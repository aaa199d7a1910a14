// Which checks go together, in what order, and when each is expected to start.
import { calm, conflicts, covers, disturbance, wholeCluster, type Claim } from '../scenario/claims.ts';
import type { Offer } from '../scenario/shared-work.ts';
import { besideOf, type Check } from './catalog.ts';
import type { Estimate, TimeLimit } from './estimates.ts';
import { hasRoom } from './scheduler.ts';

/** What planning has learnt about a check. */
export interface ScheduledCheck {
  check: Check;
  /** How it is expected to end without running, if so. */
  obstacle?: { status: 'skipped' | 'broken'; reason: string };
  claims: Claim[];
  offer?: Offer;
  estimate: Estimate;
}

/** One check, or several that share something, as the scheduler sees them. */
export type Group = [ScheduledCheck, ...ScheduledCheck[]];

/** What a check has from its options alone. */
export function basicClaims(check: Check): Claim[] {
  const beside = besideOf(check);
  if (beside === 'nothing') return [wholeCluster];
  return [{ ...wholeCluster, how: 'keep' }, ...(beside === 'harmless' ? [calm] : [])];
}

/** What the group waits for. What its needs choose, they claim once it has started. */
export function claimsOf(group: ScheduledCheck[]): Claim[] {
  return group.flatMap(({ check, claims }) => [...basicClaims(check), ...claims.filter(({ chosen }) => !chosen)]);
}

export function longestOf(group: ScheduledCheck[]): Estimate {
  return group.map(({ estimate }) => estimate).reduce((one, other) => (other.totalMs > one.totalMs ? other : one));
}

export function goTogether(one: Offer | undefined, other: Offer | undefined): boolean {
  return !!one && !!other && one.what === other.what && one.goesWith(other.wish) && other.goesWith(one.wish);
}

/**
 * The checks that may overlap, in the order in which they get their claims. Those that need a calm cluster come before
 * any disturbance, since operators take a while to recover from one. Then the longest go first, and last
 * those whose needs take the whole cluster.
 */
export function groupsOf(schedule: ScheduledCheck[]): Group[] {
  const groups: Group[] = [];
  for (const scheduled of schedule) {
    const { offer, obstacle } = scheduled;
    const joined =
      offer &&
      !obstacle &&
      groups.find((group) => group.every((other) => !other.obstacle && goTogether(offer, other.offer)));
    if (joined) joined.push(scheduled);
    else groups.push([scheduled]);
  }
  const stageOf = (group: Group): number => {
    const claims = claimsOf(group);
    if (group[0].check.disrupts) return claims.some((claim) => covers(claim, wholeCluster)) ? 2 : 1;
    return claims.some((claim) => conflicts(claim, disturbance)) ? 0 : 1;
  };
  return groups.sort(
    (one, other) => stageOf(one) - stageOf(other) || longestOf(other).totalMs - longestOf(one).totalMs,
  );
}

export function overlaps(check: Check, jobs: number): boolean {
  return jobs > 1 && besideOf(check) !== 'nothing';
}

export interface Slot {
  group: Group;
  /** Absent if the time limit leaves no room for it. */
  startsAfterMs?: number;
}

/** Plays the run through with the estimates. */
export function foresee(schedule: ScheduledCheck[], jobs: number, limit: TimeLimit): Slot[] {
  const overlapping = schedule.filter(({ check }) => overlaps(check, jobs));
  const stages = schedule.flatMap((scheduled): Group[][] =>
    !overlaps(scheduled.check, jobs) ? [[[scheduled]]] : scheduled === overlapping[0] ? [groupsOf(overlapping)] : [],
  );
  const slots: Slot[] = [];
  let nowMs = 0;
  for (let waiting of stages) {
    let running: { claims: Claim[]; endMs: number }[] = [];
    while (waiting.length + running.length > 0) {
      waiting = waiting.filter((group) => {
        const [claims, estimate] = [claimsOf(group), longestOf(group)];
        const held = running.map((other) => other.claims);
        if (running.length >= jobs || !claims.every((claim) => hasRoom(claim, held))) return true;
        const fits = limit.allowanceFor(estimate, nowMs) !== undefined;
        slots.push({ group, ...(fits && { startsAfterMs: nowMs }) });
        if (fits) running.push({ claims, endMs: nowMs + estimate.totalMs });
        return false;
      });
      if (running.length > 0) nowMs = Math.min(...running.map(({ endMs }) => endMs));
      running = running.filter(({ endMs }) => endMs > nowMs);
    }
  }
  return slots;
}
