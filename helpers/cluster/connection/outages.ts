import { now } from '../../scenario/clock.ts';

/** The stretches of time in which the API did not answer. */
export class Outages {
  private readonly past: { startMs: number; endMs: number }[] = [];
  private presentSinceMs?: number;
  private lastAnswerMs?: number;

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
  }

  totalMsSince(sinceMs: number): number {
    const all =
      this.presentSinceMs === undefined ? this.past : [...this.past, { startMs: this.presentSinceMs, endMs: now() }];
    return all.reduce((total, { startMs, endMs }) => total + Math.max(0, endMs - Math.max(startMs, sinceMs)), 0);
  }
}
