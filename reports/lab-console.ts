import { now } from '../core/scenario/clock.ts';
import { stopwatch } from './console-progress.ts';

const everyMs = 60_000;

/** Tells of runs on several labs, from the lines that each prints: the results, and once a minute how far each has got. */
export class LabConsole implements Disposable {
  private readonly startMs = now();
  private readonly labs = new Map<string, { ended: number; inSummary: boolean }>();
  private readonly timer = setInterval(() => this.tellProgress(), everyMs).unref();

  constructor(
    private readonly checks: number,
    private readonly verbose: boolean,
  ) {}

  hear(profile: string, line: string): void {
    const lab = this.labs.get(profile) ?? { ended: 0, inSummary: false };
    this.labs.set(profile, lab);
    // Each run's own summary would only say that the other profiles' bugs were skipped.
    lab.inSummary ||= /^(passed|failed|broken|skipped) /.test(line);
    const status = /^\[[^\]]+\] (passed |failed |broken |skipped) /.exec(line)?.[1];
    if (status) lab.ended++;
    const isNews = (!!status && status !== 'skipped') || /^(\[[^\]]+\] )?Warning: /.test(line);
    if (line && !lab.inSummary && (this.verbose || isNews)) console.log(`${`[${profile}]`.padEnd(13)}${line}`);
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
  }

  private tellProgress(): void {
    const counts = [...this.labs].map(([profile, { ended }]) => `${ended} on ${profile}`);
    if (!this.verbose)
      console.log(`${stopwatch(this.startMs)} Of ${this.checks} checks, ended: ${counts.join(', ') || 'none'}.`);
  }
}
