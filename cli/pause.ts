import { once } from 'node:events';
import { UsageError } from '../core/scenario/outcomes.ts';
import type { RunListener } from '../core/run/run.ts';

/** Checks that fail together wait for one Enter each. Without a terminal nobody could end the pause, and the lock would stay. */
export function pauseOnTerminal(say: (text: string) => void): RunListener['pause'] {
  if (!process.stdin.isTTY || !process.stdout.isTTY) throw new UsageError('--pause-on-failure needs a terminal.');
  let last = Promise.resolve();
  const pause = async (advice: string, signal: AbortSignal): Promise<void> => {
    if (signal.aborted || process.stdin.readableEnded) return;
    say(advice);
    const answered = new AbortController();
    const options = { signal: AbortSignal.any([signal, answered.signal]) };
    await Promise.race(
      ['data', 'end'].map((event) => once(process.stdin.resume(), event, options).catch(() => undefined)),
    );
    answered.abort();
    process.stdin.pause();
  };
  return (advice, signal) => (last = last.then(() => pause(advice, signal)));
}
