import { now } from '../scenario/clock.ts';

const shortestPauseMs = 500;
/** A save writes every check, so the pause grows with it. Saving then takes a fixed share of a run of any size. */
const pausePerMsOfWork = 20;

/** Keeps the result on disk up to date. */
export class Saving {
  private nextAtMs = 0;
  private timer?: NodeJS.Timeout;
  private isClosed = false;

  constructor(private readonly save: () => Promise<void>) {}

  /** Saves now if one is due, and otherwise sees to it that one follows. */
  async soon(): Promise<void> {
    if (now() >= this.nextAtMs) return this.now();
    this.timer ??= setTimeout(() => void this.now(), this.nextAtMs - now()).unref();
  }

  async now(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isClosed) return;
    const startMs = now();
    this.nextAtMs = startMs + shortestPauseMs;
    await this.save();
    this.nextAtMs = now() + Math.max(shortestPauseMs, pausePerMsOfWork * (now() - startMs));
  }

  close(): void {
    this.isClosed = true;
  }
}
