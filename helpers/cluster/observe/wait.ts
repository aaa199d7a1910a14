import { recordCommand } from '../../scenario/findings.ts';
import { Inconclusive, messageOf, Regression, withDetails } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import { formatDuration } from '../../settings/duration.ts';
import type { DeadlineName } from '../../settings/schema.ts';
import { keepAsEvidence } from './evidence.ts';
import type { View } from './view.ts';

/** The part of a view that a wait uses, whatever its kind. */
export type Watched = Pick<View, 'api' | 'kind' | 'query' | 'command' | 'items' | 'failure' | 'listedAtMs' | 'sync'> & {
  onNews(listener: () => void): Disposable;
};

export type Look<T> = { done: true; value: T } | { done: false; state: string; milestone: number };

export function done<T = void>(value?: T): Look<T> {
  return { done: true, value: value as T };
}

/** Each time that `milestone` reaches a new high, the deadline starts again. */
export function pending(state: string, milestone = 0): Look<never> {
  return { done: false, state, milestone };
}

type Blame = 'product' | 'cluster';

export interface WaitTerms {
  /** Reads as "waiting for WHO to TO" and "WHO did not TO within ...". */
  who: string;
  to: string;
  deadline: DeadlineName;
  /** Whose fault a missed deadline is: the product's fails the check, the cluster's breaks it. A function is asked then. */
  blame: Blame | (() => Blame);
  /** For a measurement: the deadline counts from this time, and any API outage since then voids a miss. */
  timedFromMs?: number;
  /** For a measurement: lists afresh this often, so that a silent watch delays news by no more than that. */
  relistEveryMs?: number;
  /** Looks for the cause when the wait stalls, and at its deadline. May throw to give up. */
  explain?: () => string[] | Promise<string[]>;
}

export interface Wait<T> extends WaitTerms {
  over: Watched[];
  /** Called on every change. Throws Regression or Inconclusive once success has become impossible. */
  until: () => Look<T>;
  /** Work outside the views whose end the condition also looks at. */
  alsoOn?: Promise<unknown>;
}

const historyShown = 5;

/** Every wait is this: a condition over live views. Time in which the API was away does not count against it. */
export async function waitFor<T>(wait: Wait<T>): Promise<T> {
  const { deadlines } = here().scope.settings;
  const limitMs = deadlines[wait.deadline];
  using looking = new Looking(`${wait.who} to ${wait.to}`, wait.over, wait.until);
  void wait.alsoOn?.then(looking.hear, looking.hear);
  const countsFromMs = (): number => wait.timedFromMs ?? looking.milestoneAtMs;
  const awayMs = (): number => Math.max(0, ...wait.over.map(({ api }) => api.outages.totalMsSince(countsFromMs())));
  const leftMs = (): number => countsFromMs() + limitMs + (wait.timedFromMs ? 0 : awayMs()) - Date.now();

  for (let stalls = 0, stalledOn = ''; ;) {
    const look = looking.look();
    if (look.done) return look.value;
    if (look.state !== stalledOn) [stalls, stalledOn] = [0, look.state];
    const untilStallMs = wait.explain ? looking.changedAtMs + deadlines.stall * 2 ** stalls - Date.now() : Infinity;
    const listedAtMs = Math.min(...wait.over.map((view) => view.listedAtMs));
    const untilRelistMs = listedAtMs + (wait.relistEveryMs ?? Infinity) - Date.now();
    if (leftMs() <= 0) {
      // A silent watch must not decide a verdict.
      await Promise.all(wait.over.map((view) => view.sync()));
      const last = looking.look();
      if (last.done) return last.value;
      if (leftMs() <= 0) throw await missed(wait, limitMs, looking, wait.timedFromMs ? awayMs() : 0);
    } else if (untilStallMs <= 0) {
      stalls++;
      looking.showCauses((await wait.explain?.()) ?? []);
    } else if (untilRelistMs <= 0) {
      await Promise.all(wait.over.map((view) => view.sync()));
    } else {
      await looking.news(Math.min(leftMs(), untilStallMs, untilRelistMs));
    }
  }
}

/** Watches for a set time, for what must not happen. `inspect` throws when it does, and else describes the state. */
export async function watchFor(watch: {
  what: string;
  over: Watched[];
  durationMs: number;
  inspect: () => string;
}): Promise<void> {
  const endMs = Date.now() + watch.durationMs;
  using looking = new Looking(`${formatDuration(watch.durationMs)}, watching ${watch.what}`, watch.over, () =>
    pending(watch.inspect()),
  );
  while (Date.now() < endMs) {
    looking.look();
    await looking.news(endMs - Date.now());
  }
  await Promise.all(watch.over.map((view) => view.sync()));
  looking.look();
}

async function missed<T>(wait: Wait<T>, limitMs: number, looking: Looking<T>, outageMs: number): Promise<Error> {
  const who = wait.who.charAt(0).toUpperCase() + wait.who.slice(1);
  const earlier = looking.history.slice(0, -1).slice(-historyShown);
  const causes = await Promise.resolve()
    .then(wait.explain)
    .catch((error: unknown) =>
      error instanceof Inconclusive ? error : [`The cause could not be looked up: ${messageOf(error)}`],
    );
  const blame = typeof wait.blame === 'function' ? wait.blame() : wait.blame;
  const blameless = causes instanceof Error || outageMs > 0 || blame === 'cluster';
  if (!blameless) {
    here().findings.comparisons.push({
      subject: wait.who,
      expected: `to ${wait.to} within ${formatDuration(limitMs)}`,
      actual: looking.history.at(-1)?.state ?? '',
      holds: false,
    });
  }
  return new (blameless ? Inconclusive : Regression)(
    withDetails(`${who} did not ${wait.to} within ${formatDuration(limitMs)} (deadlines.${wait.deadline}).`, [
      `${looking.history.at(-1)?.state}; unchanged for ${formatDuration(Date.now() - looking.changedAtMs)}.`,
      ...(causes instanceof Error ? [causes.message] : (causes ?? [])),
      ...(outageMs > 0
        ? [`The API was away for ${formatDuration(outageMs)} of that time, so the measurement says nothing.`]
        : []),
      ...earlier.map(({ afterMs, state }) => `After ${formatDuration(afterMs)}: ${state}`),
    ]),
  );
}

/** Evaluates a condition over views, shows it, and remembers what it saw. */
class Looking<T> implements Disposable {
  readonly history: { afterMs: number; state: string }[] = [];
  private readonly startMs = Date.now();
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
    if (look.milestone > this.milestone) [this.milestone, this.milestoneAtMs] = [look.milestone, Date.now()];
    if (look.state !== this.history.at(-1)?.state) {
      this.changedAtMs = Date.now();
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
    this.scope.signal.removeEventListener('abort', this.hear);
    [this.line, ...this.subscriptions].forEach((held) => held[Symbol.dispose]());
  }

  readonly hear = (): void => {
    this.unseen = true;
    this.wake();
  };
}
