import { setTimeout as delay } from 'node:timers/promises';
import { now } from '../../scenario/clock.ts';

/** The trouble may be about that one request alone. */
const longestStandbyMs = 30_000;

/** The stretches of time in which the API did not answer. */
export class Outages {
  private readonly past: { startMs: number; endMs: number }[] = [];
  private presentSinceMs?: number;
  private lastAnswerMs?: number;
  /** The one request that keeps retrying, and those that wait for its result. */
  private retrying?: object;
  private readonly standingBy = new Set<AbortController>();

  get everAnswered(): boolean {
    return this.lastAnswerMs !== undefined;
  }

  /** How long the present outage has lasted, or undefined when there is none. */
  get presentMs(): number | undefined {
    return this.presentSinceMs === undefined ? undefined : now() - this.presentSinceMs;
  }

  missed(sentAtMs: number): void {
    this.presentSinceMs ??= Math.max(sentAtMs, this.lastAnswerMs ?? 0);
  }

  answered(): void {
    this.lastAnswerMs = now();
    // At least a millisecond, so that the briefest outage still counts.
    if (this.presentSinceMs !== undefined)
      this.past.push({ startMs: this.presentSinceMs - 1, endMs: this.lastAnswerMs });
    this.presentSinceMs = undefined;
    this.wake();
  }

  /** While the API is down, one request retries and the others wait for it, however many checks are running. */
  async standBy(request: object, atMostMs: number, signal?: AbortSignal): Promise<void> {
    if (this.presentSinceMs === undefined || (this.retrying ??= request) === request) return;
    const woken = new AbortController();
    const wake = (): void => woken.abort();
    this.standingBy.add(woken);
    signal?.addEventListener('abort', wake);
    await delay(Math.min(atMostMs, longestStandbyMs), undefined, { signal: woken.signal }).catch(() => undefined);
    signal?.removeEventListener('abort', wake);
    this.standingBy.delete(woken);
  }

  /** For a request that has ended, in whatever way. */
  ended(request: object): void {
    if (this.retrying === request) this.wake();
  }

  private wake(): void {
    this.retrying = undefined;
    this.standingBy.forEach((woken) => woken.abort());
  }

  totalMsSince(sinceMs: number): number {
    const all =
      this.presentSinceMs === undefined ? this.past : [...this.past, { startMs: this.presentSinceMs, endMs: now() }];
    return all.reduce((total, { startMs, endMs }) => total + Math.max(0, endMs - Math.max(startMs, sinceMs)), 0);
  }
}
