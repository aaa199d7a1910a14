// Thousands of writes at once would each open a connection, and the server would answer none of them in time.
import { here, type Scope } from '../../scenario/scope.ts';

export const writesAtOnce = 32;

/** For each check, so that one's flood holds no other up. */
const lanesOf = new WeakMap<Scope, Promise<unknown>[]>();

/** A write waits before the gate, so that its proof of the lock is fresh when it is sent. */
export function inLane<T>(write: () => Promise<T>): Promise<T> {
  const { scope } = here();
  const lanes = lanesOf.get(scope) ?? [];
  const turn = lanes.length < writesAtOnce ? write() : Promise.resolve(lanes.shift()).then(write);
  lanes.push(turn.catch(() => undefined));
  lanesOf.set(scope, lanes);
  return turn;
}
