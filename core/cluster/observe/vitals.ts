// The kinds that a run keeps an eye on from start to end. Each domain says what ails its own.
import { covers, disturbance, wholeCluster, type Claim } from '../../scenario/claims.ts';
import type { Kind, KubeObject } from '../kinds.ts';

export interface Ailment {
  /** Completes "It was ...", as in `unavailable`. */
  state: string;
  detail: string;
}

export interface Vitals<T extends KubeObject = KubeObject> {
  kind: Kind<T>;
  ailmentOf(object: T, atFirst: T): Ailment | undefined;
  /** Whether a check that `holds` what it does is taken to be the cause. */
  isDoingOf(holds: (claim: Claim) => boolean, name: string, state: string): boolean;
  /** The same where that is only possible, so that the change is reported with a doubt. */
  mayBeDoingOf?(holds: (claim: Claim) => boolean): boolean;
}

export const allVitals: Vitals[] = [];

export function defineVitals<T extends KubeObject>(vitals: Vitals<T>): void {
  allVitals.push(vitals);
}

export function holderOf(claims: Claim[]): (claim: Claim) => boolean {
  return (wanted) => claims.some((held) => covers(held, wanted));
}

/** A check that has not said which nodes it disturbs. */
export function mayDisturbAnything(holds: (claim: Claim) => boolean): boolean {
  return holds(wholeCluster) && holds(disturbance);
}
