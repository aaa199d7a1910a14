import { now } from '../../scenario/clock.ts';
import { limitOf, requireAwakeSince, type Deadline } from '../../scenario/deadline.ts';
import { recordComparison } from '../../scenario/findings.ts';
import { Inconclusive, messageOf, Regression, withDetails } from '../../scenario/outcomes.ts';
import { here, recorded } from '../../scenario/scope.ts';
import { formatDuration } from '../../settings/duration.ts';
import { ConditionTracker } from './condition-tracker.ts';
import { complaintsAbout } from './complaints.ts';
import { internal } from '../internal.ts';
import type { View } from './view.ts';

/** The part of a view that a wait uses, whatever its kind. */
export type Watched = Pick<
  View,
  typeof internal | 'kind' | 'query' | 'command' | 'items' | 'failure' | 'listedAtMs' | 'sync'
> & {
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
  deadline: Deadline;
  /** Whose fault a missed deadline is: the product's fails the check, the cluster's breaks it. A function is asked then. */
  blame: Blame | (() => Blame);
  /**
   * For a measurement: the deadline counts from this time, as `now()` gives it.
   * An API outage since then voids a miss, and a suspension of this process voids any result.
   */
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
export function waitFor<T>(wait: Wait<T>): Promise<T> {
  return here().scope.track(`the wait for ${wait.who} to ${wait.to}`, () => timed(wait).catch(recordIfRegression));
}

function recordIfRegression(error: unknown): never {
  throw error instanceof Regression ? recorded(error) : error;
}

async function timed<T>(wait: Wait<T>): Promise<T> {
  const { timedFromMs } = wait;
  if (timedFromMs === undefined) return keepLooking(wait);
  const fromMs = Math.min(timedFromMs, now());
  return keepLooking({ ...wait, timedFromMs: fromMs }).finally(() => requireAwakeSince(fromMs));
}

async function keepLooking<T>(wait: Wait<T>): Promise<T> {
  const { deadlines } = here().scope.settings;
  const limitMs = limitOf(wait.deadline).ms;
  using tracker = new ConditionTracker(`${wait.who} to ${wait.to}`, wait.over, wait.until);
  void wait.alsoOn?.then(tracker.hear, tracker.hear);
  const countsFromMs = (): number => wait.timedFromMs ?? tracker.milestoneAtMs;
  const awayMs = (): number =>
    Math.max(0, ...wait.over.map(({ [internal]: { api } }) => api.outages.totalMsSince(countsFromMs())));
  const leftMs = (): number => countsFromMs() + limitMs + (wait.timedFromMs ? 0 : awayMs()) - now();

  for (let stalls = 0, stalledOn = ''; ;) {
    const look = tracker.look();
    if (look.done) return look.value;
    if (look.state !== stalledOn) [stalls, stalledOn] = [0, look.state];
    const untilStallMs = wait.explain ? tracker.changedAtMs + deadlines.stall * 2 ** stalls - now() : Infinity;
    const listedAtMs = Math.min(...wait.over.map((view) => view.listedAtMs));
    const untilRelistMs = listedAtMs + (wait.relistEveryMs ?? Infinity) - now();
    if (leftMs() <= 0) {
      // A silent watch must not decide a verdict.
      await Promise.all(wait.over.map((view) => view.sync()));
      const last = tracker.look();
      if (last.done) return last.value;
      if (leftMs() <= 0) throw await missed(wait, tracker, wait.timedFromMs ? awayMs() : 0);
    } else if (untilStallMs <= 0) {
      stalls++;
      tracker.showCauses((await wait.explain?.()) ?? []);
    } else if (untilRelistMs <= 0) {
      await Promise.all(wait.over.map((view) => view.sync()));
    } else {
      await tracker.news(Math.min(leftMs(), untilStallMs, untilRelistMs));
    }
  }
}

interface Watch {
  what: string;
  over: Watched[];
  durationMs: number;
  inspect: () => string;
}

/** Watches for a set time, for what must not happen. `inspect` throws when it does, and else describes the state. */
export function watchFor(watch: Watch): Promise<void> {
  return here().scope.track(`the watch of ${watch.what}`, () => keepWatching(watch).catch(recordIfRegression));
}

async function keepWatching(watch: Watch): Promise<void> {
  const endMs = now() + watch.durationMs;
  using tracker = new ConditionTracker(`${formatDuration(watch.durationMs)}, watching ${watch.what}`, watch.over, () =>
    pending(watch.inspect()),
  );
  while (now() < endMs) {
    tracker.look();
    await tracker.news(endMs - now());
  }
  await Promise.all(watch.over.map((view) => view.sync()));
  tracker.look();
}

async function missed<T>(wait: Wait<T>, tracker: ConditionTracker<T>, outageMs: number): Promise<Error> {
  const limit = limitOf(wait.deadline);
  const who = wait.who.charAt(0).toUpperCase() + wait.who.slice(1);
  const earlier = tracker.history.slice(0, -1).slice(-historyShown);
  const causes = await Promise.resolve()
    .then(wait.explain)
    .catch((error: unknown) =>
      error instanceof Inconclusive ? error : [`The cause could not be looked up: ${messageOf(error)}`],
    );
  const blame = typeof wait.blame === 'function' ? wait.blame() : wait.blame;
  const blameless = causes instanceof Error || outageMs > 0 || blame === 'cluster';
  const state = tracker.history.at(-1)?.state ?? '';
  const said = causes instanceof Error ? [causes.message] : (causes ?? []);
  const complaints = wait.over.flatMap(({ query, items }) => (query.name ? items.flatMap(complaintsAbout) : []));
  if (!blameless) {
    recordComparison({
      subject: wait.who,
      expected: `to ${wait.to} within ${formatDuration(limit.ms)}`,
      actual: state,
      holds: false,
    });
  }
  return new (blameless ? Inconclusive : Regression)(
    withDetails(`${who} did not ${wait.to} within ${limit.text}.`, [
      `${state}; unchanged for ${formatDuration(now() - tracker.changedAtMs)}.`,
      ...said,
      ...complaints.filter(({ message }) => ![state, ...said].join().includes(message)).map(({ sentence }) => sentence),
      ...(outageMs > 0
        ? [`The API was away for ${formatDuration(outageMs)} of that time, so the measurement says nothing.`]
        : []),
      ...earlier.map(({ afterMs, state }) => `After ${formatDuration(afterMs)}: ${state}`),
    ]),
  );
}
