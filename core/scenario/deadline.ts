import { durationToMs, formatDuration } from '../settings/duration.ts';
import type { DeadlineName } from '../settings/schema.ts';
import { didYouMean } from '../settings/spelling.ts';
import { suspendedMsSince } from './clock.ts';
import { Inconclusive } from './outcomes.ts';
import { here } from './scope.ts';

/** The name of a deadline in the settings, a duration such as `90s`, or milliseconds. */
export type Deadline = DeadlineName | `${number}${string}` | number;

/** `text` names the setting too, where there is one. */
export function limitOf(deadline: Deadline): { ms: number; text: string } {
  const named: Record<string, number> = here().scope.settings.deadlines;
  const setting = Object.hasOwn(named, deadline) ? named[deadline] : undefined;
  if (setting !== undefined) return { ms: setting, text: `${formatDuration(setting)} (deadlines.${deadline})` };
  if (!/^\s*\d/.test(String(deadline)))
    throw new Error(
      `"${deadline}" is neither a duration nor a deadline.${didYouMean(String(deadline), Object.keys(named))}`,
    );
  const ms = durationToMs(typeof deadline === 'number' ? `${deadline}ms` : deadline);
  return { ms, text: formatDuration(ms) };
}

/** What a process sees late after a suspension may have happened at any time within it. */
export function requireAwakeSince(sinceMs: number): void {
  const asleepMs = suspendedMsSince(sinceMs);
  if (asleepMs > 0 && !here().scope.signal.aborted)
    throw new Inconclusive(
      `reverify was suspended, or its clock jumped ahead, for ${formatDuration(asleepMs)} of a timed measurement, which therefore says nothing.`,
    );
}
