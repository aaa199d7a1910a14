import { now } from '../../scenario/clock.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { here } from '../../scenario/scope.ts';
import { keepAsEvidence } from './evidence.ts';
import { recordObjects } from './reads.ts';
import type { Look, Watched } from './wait.ts';

/** Evaluates a condition over views, shows it, and remembers what it saw. */
export class ConditionTracker<T> implements Disposable {
  readonly history: { afterMs: number; state: string }[] = [];
  private readonly startMs = now();
  changedAtMs = this.startMs;
  milestoneAtMs = this.startMs;
  private milestone = 0;
  private readonly scope = here().scope;
  private readonly line;
  private readonly subscriptions: Disposable[];
  private unseen = false;
  private wake = (): void => undefined;

  constructor(
    what: string,
    private readonly views: Watched[],
    private readonly until: () => Look<T>,
  ) {
    this.line = this.scope.progress.waiting(what);
    this.subscriptions = views.map((view) => view.onNews(this.hear));
    this.scope.signal.addEventListener('abort', this.hear);
    for (const view of views) {
      recordCommand('equivalent', view.command);
      keepAsEvidence(view);
    }
  }

  look(): Look<T> {
    this.scope.signal.throwIfAborted();
    for (const { failure } of this.views) if (failure) throw failure;
    this.unseen = false;
    const look = this.until();
    if (look.done) return look;
    if (look.milestone > this.milestone) [this.milestone, this.milestoneAtMs] = [look.milestone, now()];
    if (look.state !== this.history.at(-1)?.state) {
      this.changedAtMs = now();
      this.history.push({ afterMs: this.changedAtMs - this.startMs, state: look.state });
      this.line.update(look.state);
    }
    return look;
  }

  showCauses(causes: string[]): void {
    if (causes.length > 0) this.line.update(`${this.history.at(-1)?.state}. ${causes.join(' ')}`);
  }

  /** Resolves on the next change, or after this long. */
  async news(atMostMs: number): Promise<void> {
    if (this.unseen) return;
    const timer = setTimeout(() => this.wake(), atMostMs);
    await new Promise<void>((resolve) => (this.wake = resolve));
    clearTimeout(timer);
  }

  [Symbol.dispose](): void {
    for (const { command, items } of this.views) recordObjects(command, items);
    this.scope.signal.removeEventListener('abort', this.hear);
    [this.line, ...this.subscriptions].forEach((held) => held[Symbol.dispose]());
  }

  readonly hear = (): void => {
    this.unseen = true;
    this.wake();
  };
}
