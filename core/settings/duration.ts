import parseDuration from 'parse-duration';
import prettyMilliseconds from 'pretty-ms';

/** Timers overflow beyond 24.8 days, and no deadline needs more than a week. */
const longestMs = 7 * 24 * 3600_000;
const part = String.raw`\d+(\.\d+)?\s*(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)`;
const spelling = new RegExp(`^(${part}\\s*)+$`, 'i');

/** Reads `90s`, `1.5h` or `1h30m`. The library alone would skip words that it does not know. */
export function durationToMs(written: string | number): number {
  const text = String(written).trim();
  if (/^\d+(\.\d+)?$/.test(text)) throw new Error(`${text} has no unit and is ambiguous; write ${text}s or ${text}m`);
  const ms = spelling.test(text) ? parseDuration(text.toLowerCase()) : null;
  if (ms === null) throw new Error(`"${text}" is not a duration; write it like 90s, 1.5h or 1h30m`);
  if (ms < 1 || ms > longestMs) throw new Error(`${text} is out of range; a duration is between 1ms and 7d`);
  return Math.round(ms);
}

export function formatDuration(ms: number): string {
  return prettyMilliseconds(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: ms < 60_000 ? 1 : 0 });
}
