// The setting `repeat`: how often a check runs, and what its rounds add up to.
import type { Attempt, CheckResult } from '../scenario/result.ts';
import type { Check } from './catalog.ts';
import type { Selection } from './selection.ts';

/** After a permanent change, a second round would not start from the same cluster. */
export function roundsOf({ permanent }: Check, { repeat = 1 }: Pick<Selection, 'repeat'>): number {
  return permanent ? 1 : repeat;
}

/** The worst round decides. Unlike a rerun, a later round makes up for nothing. */
export function addUpRounds(earlier: Attempt[], last: Attempt): CheckResult {
  if (earlier.length === 0) return last;
  const attempts = [...earlier, last];
  const [failed, broken, passed] = (['failed', 'broken', 'passed'] as const).map((status) =>
    attempts.filter((attempt) => attempt.status === status),
  );
  const deciding = failed?.at(-1) ?? broken?.[0] ?? passed?.at(-1) ?? last;
  return { ...deciding, attempts, ...(deciding.status === 'failed' && passed?.length ? { flaky: true } : {}) };
}
