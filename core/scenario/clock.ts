/* eslint-disable no-restricted-syntax -- the wall clock is compared with the monotonic one */

/** Epoch milliseconds on a clock that nobody can set. Every duration and deadline comes from it. */
export function now(): number {
  return Math.floor(performance.timeOrigin + performance.now());
}

const beatMs = 250;
/** A busy machine delays a timer by far less. */
const shortestSuspensionMs = 2000;

const suspensions: { endMs: number; lengthMs: number }[] = [];
let lastBeat = { atMs: now(), wallMs: Date.now() };

/** A stopped process sees a gap on both clocks. A sleeping machine stops the monotonic one, so only the other shows it. */
function beat(): void {
  const next = { atMs: now(), wallMs: Date.now() };
  const lengthMs = Math.max(next.atMs - lastBeat.atMs, next.wallMs - lastBeat.wallMs);
  if (lengthMs >= beatMs + shortestSuspensionMs) suspensions.push({ endMs: next.atMs, lengthMs });
  lastBeat = next;
}

setInterval(beat, beatMs).unref();

/** For how long this process has not run since then. */
export function suspendedMsSince(sinceMs: number): number {
  beat();
  return suspensions.reduce((total, { endMs, lengthMs }) => total + (endMs >= sinceMs ? lengthMs : 0), 0);
}
