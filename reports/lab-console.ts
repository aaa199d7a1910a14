import { now } from '../core/scenario/clock.ts';
import { stopwatch, type RunEvent } from './console-progress.ts';

const everyMs = 60_000;

/** Reports on runs on several labs: their results and warnings, and once a minute how far each has got. */
export class LabConsole implements Disposable {
  private readonly startMs = now();
  private readonly ended = new Map<string, number>();
  private readonly timer = setInterval(() => this.printProgress(), everyMs).unref();

  constructor(
    private readonly checks: number,
    private readonly verbose: boolean,
  ) {}

  /** For a line of a run's own output. */
  onLine(profile: string, line: string): void {
    if (this.verbose && line) this.print(profile, line);
  }

  onEvent(profile: string, { status, line }: RunEvent): void {
    if (status) this.ended.set(profile, (this.ended.get(profile) ?? 0) + 1);
    // Most skips would only say that the bug is for another profile.
    if (!this.verbose && status !== 'skipped') this.print(profile, line);
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
  }

  private print(profile: string, line: string): void {
    console.log(`${`[${profile}]`.padEnd(13)}${line}`);
  }

  private printProgress(): void {
    const counts = [...this.ended].map(([profile, ended]) => `${ended} on ${profile}`);
    if (!this.verbose)
      console.log(`${stopwatch(this.startMs)} Of ${this.checks} checks, ended: ${counts.join(', ') || 'none'}.`);
  }
}
