// The kinds that a run watches from start to end. Each domain says what a problem is for its own.
import { covers, disturbance, wholeCluster, type Claim } from '../../scenario/claims.ts';
import type { Kind, KubeObject } from '../kinds.ts';

export interface Problem {
  /** Completes "It was ...", as in `unavailable`. */
  state: string;
  detail: string;
}

export interface HealthRule<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  problemOf(object: T, atFirst: T): Problem | undefined;
  /** Whether a check that `holds` what it does is taken to be the cause. */
  isCausedBy(holds: (claim: Claim) => boolean, name: string, state: string): boolean;
  /** The same where that is only possible, so that the change is reported with a doubt. */
  mayBeCausedBy?(holds: (claim: Claim) => boolean): boolean;
}

export function holderOf(claims: Claim[]): (claim: Claim) => boolean {
  return (wanted) => claims.some((held) => covers(held, wanted));
}

/** A check that has not said which nodes it disturbs. */
export function mayDisturbAnything(holds: (claim: Claim) => boolean): boolean {
  return holds(wholeCluster) && holds(disturbance);
}
