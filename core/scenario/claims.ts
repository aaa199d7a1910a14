// What a check must have to itself, and what must stay still, while other checks run.
import { Inconclusive } from './outcomes.ts';
import { here } from './scope.ts';

export interface Claim {
  /** Names the thing, such as `node worker-1`. Claims on other words never conflict. */
  on: string;
  /** One check may `own` it. Otherwise any number may `keep` it still, or any number may `change` it, but not both. */
  how: 'own' | 'keep' | 'change';
  /** How many checks may have such a claim at once. */
  atMost?: number;
  /** A need picked the thing among several, and picks afresh when the check starts. */
  chosen?: boolean;
}

export const own = (on: string): Claim => ({ on, how: 'own' });

export const wholeCluster = own('the cluster');
/** No other check reboots, drains or launches anything. */
export const calm: Claim = { on: 'a cluster where no other check disrupts nodes', how: 'keep' };
export const disturbance: Claim = { ...calm, how: 'change' };

export function conflicts(one: Claim, other: Claim): boolean {
  return one.on === other.on && (one.how === 'own' || one.how !== other.how);
}

export function covers(held: Claim, wanted: Claim): boolean {
  return held.on === wanted.on && (held.how === 'own' || held.how === wanted.how);
}

/** A check's claims, and what it may know of the others'. */
export interface Hold {
  has(claim: Claim): boolean;
  /** Throws ClaimConflict or BlockedByFailedCleanup if it cannot have them all. */
  take(claims: Claim[]): void;
  /** Whether another check has had a conflicting claim at any time since this one began. */
  isContested(claim: Claim): boolean;
  /** Whether another check that has not ended is planned to have one. */
  isWanted(claim: Claim): boolean;
}

/** The check needs what another has. It is stopped and cleaned up, and starts again once it can have these. */
export class ClaimConflict extends Inconclusive {
  constructor(readonly claims: Claim[]) {
    super(`It needs ${claims.map(({ on }) => on).join(' and ') || 'to run without sharing its set-up'}.`);
  }
}

/** The check needs what another has left in disorder. */
export class BlockedByFailedCleanup extends Inconclusive {
  constructor(on: string) {
    super(`Not run, because the cleanup of an earlier check did not finish, and this one needs ${on}.`);
  }
}

/** For a need: says what the check must have. `plan` collects the claims, and the run hands them out together. */
export function claim(...claims: Claim[]): void {
  const { scope } = here();
  scope.signal.throwIfAborted();
  try {
    scope.hold?.take(claims);
  } catch (error) {
    if (error instanceof ClaimConflict) scope.refuse(error);
    throw error;
  }
}
