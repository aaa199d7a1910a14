// For what no watch can see: a function that asserts, called again and again.
import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration } from '../settings/duration.ts';
import { now } from './clock.ts';
import { limitOf, requireAwakeSince, type Deadline } from './deadline.ts';
import { Inconclusive, messageOf, Regression, statusOf, withDetails } from './outcomes.ts';
import { noFindings, type Findings } from './result.ts';
import { here, places } from './scope.ts';

type Try<T> = { findings: Findings } & ({ value: T } | { error: unknown });

/** Each try records apart, so that the report has only the last one. */
async function tryOnce<T>(look: () => T | Promise<T>): Promise<Try<T>> {
  const [place, findings] = [here(), noFindings()];
  const { failures, signal } = place.scope;
  const failedBefore = new Set(failures.keys());
  try {
    const value = await places.run({ ...place, findings }, look);
    if (value === false && findings.comparisons.length === 0)
      throw new Regression('It asserted nothing, and returned false.');
    return { findings, value };
  } catch (error) {
    signal.throwIfAborted();
    if (statusOf(error) === 'skipped') throw error;
    for (const [failure, steps] of failures)
      if (!failedBefore.has(failure) && place.steps.every((name, depth) => steps[depth] === name))
        failures.delete(failure);
    return { findings, error };
  }
}

function keep({ findings }: Try<unknown>, sentence: string): void {
  const kept = here().findings;
  for (const key of Object.keys(findings) as (keyof Findings)[]) (kept[key] as unknown[]).push(...findings[key]);
  kept.notes.push(sentence);
}

/** A tenth of the time so far, so that quick answers come quickly and long waits cost few requests. */
async function pause(startMs: number, endMs: number): Promise<void> {
  const { signal } = here().scope;
  const pauseMs = Math.min(Math.max(200, (now() - startMs) / 10), 5000, endMs - now());
  await delay(Math.max(0, pauseMs), undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Of the same gravity as the error that it tells of. */
function retold(headline: string, error: unknown): Error {
  return new (statusOf(error) === 'failed' ? Regression : Inconclusive)(withDetails(headline, [messageOf(error)]));
}

function subject(): string {
  const name = here().steps.at(-1);
  return name ? `"${name}"` : 'the assertion';
}

/** Repeats `look` until it does not throw. At the deadline the check fails if an assertion was last, and else breaks. */
export async function eventually<T>(
  look: () => T | Promise<T>,
  { within = 'controller' }: { within?: Deadline } = {},
): Promise<T> {
  const [limit, startMs] = [limitOf(within), now()];
  const endMs = startMs + limit.ms;
  using line = here().scope.progress.waiting(`${subject()} to hold`);
  for (let tries = 1, shown = ''; ; tries++) {
    // Only a look that began at the deadline can show that it was missed.
    const isLast = now() >= endMs;
    const tried = await tryOnce(look);
    if ('value' in tried) {
      if (now() > endMs) requireAwakeSince(startMs);
      keep(tried, `It held after ${formatDuration(now() - startMs)}, at try ${tries}.`);
      return tried.value;
    }
    if (isLast) {
      keep(tried, `This is the last of ${tries} tries.`);
      requireAwakeSince(startMs);
      throw retold(`It did not hold within ${limit.text}. The last of ${tries} tries:`, tried.error);
    }
    const [state = ''] = messageOf(tried.error).split('\n');
    if (state !== shown) line.update((shown = state));
    await pause(startMs, endMs);
  }
}

/** Repeats `look` for the whole time, and ends the check as soon as it throws. */
export async function consistently<T>(look: () => T | Promise<T>, { during }: { during: Deadline }): Promise<T> {
  const [limit, startMs] = [limitOf(during), now()];
  const endMs = startMs + limit.ms;
  using line = here().scope.progress.waiting(`${formatDuration(limit.ms)}, watching ${subject()}`);
  line.update('it holds so far');
  for (let tries = 1; ; tries++) {
    const isLast = now() >= endMs;
    const tried = await tryOnce(look);
    if ('error' in tried) {
      keep(tried, `This is try ${tries}.`);
      requireAwakeSince(startMs);
      throw retold(`It did not keep holding for ${limit.text}. After ${formatDuration(now() - startMs)}:`, tried.error);
    }
    if (isLast) {
      requireAwakeSince(startMs);
      keep(tried, `It held at each of ${tries} tries in ${formatDuration(limit.ms)}.`);
      return tried.value;
    }
    await pause(startMs, endMs);
  }
}
