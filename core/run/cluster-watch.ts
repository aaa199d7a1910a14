// Keeps views of a cluster's vitals for the whole run, and notes what other hands do to them.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Cluster } from '../cluster/cluster.ts';
import { resourceOf, type KubeObject } from '../cluster/kinds.ts';
import type { View } from '../cluster/observe/view.ts';
import { allVitals, holderOf, type Ailment, type Vitals } from '../cluster/observe/vitals.ts';
import type { Claim } from '../scenario/claims.ts';
import { now } from '../scenario/clock.ts';
import type { ClusterChange } from '../scenario/result.ts';
import { here, places, type Place, type Scope } from '../scenario/scope.ts';
import { formatDuration } from '../settings/duration.ts';

const removed: Ailment = { state: 'removed', detail: '' };
/** An object that flaps must not fill the reports. */
const mostChangesEach = 20;

interface Followed {
  atFirst: KubeObject;
  /** How it differs from then, since when, and what has been reported of that. */
  present?: Ailment & { sinceMs: number; change?: ClusterChange; isExcused?: boolean };
  changes: number;
}

export class ClusterWatch {
  readonly changes: ClusterChange[] = [];
  private readonly watched: { view: View; review(): void }[] = [];
  private place?: Place;

  constructor(
    private readonly scope: Scope,
    /** The claims of each check at work. */
    private readonly holders: () => Claim[][],
  ) {}

  /** Returns once it has seen how things stand. What is not served, or may not be read, is left out. */
  async start(clusters: Cluster[], stopOn: AbortSignal): Promise<void> {
    const stay = (): Promise<unknown> => ((this.place = here()), once(this.scope.signal, 'abort'));
    this.scope.run(stay, stopOn).catch(() => undefined);
    await this.briefly(() => clusters.flatMap((cluster) => allVitals.map((vitals) => this.follow(cluster, vitals))));
  }

  /** Before a check gives up its claims: a watch that lags would blame its work on others. */
  catchUp(): Promise<void> {
    return this.briefly(() => this.watched.map(({ view }) => view.sync()));
  }

  /** What a check seemed to cause is reported after all if it has outlasted the run. */
  async end(): Promise<void> {
    await this.catchUp();
    if (!this.scope.signal.aborted) this.watched.forEach((watched) => watched.review());
    this.scope.stop(new Error('The run has ended.'));
  }

  private async briefly(work: () => Promise<void>[]): Promise<void> {
    if (!this.place || this.scope.signal.aborted) return;
    const overdue = delay(this.scope.settings.deadlines.request, undefined, { ref: false });
    await Promise.race([Promise.allSettled(places.run(this.place, work)), overdue]);
  }

  private async follow(cluster: Cluster, vitals: Vitals): Promise<void> {
    const view = await cluster.view(vitals.kind);
    const followed = new Map(
      view.items.map((atFirst): [string, Followed] => [atFirst.metadata.name, { atFirst, changes: 0 }]),
    );
    view.onChange(({ object: { metadata } }) => {
      const one = followed.get(metadata.name);
      if (one) this.look(cluster, vitals, one, view.get(metadata.name));
    });
    const review = (): void =>
      followed.forEach((one) => {
        // What a check has removed does not come back.
        if (one.present?.isExcused && view.get(one.atFirst.metadata.name)) this.report(cluster, vitals, one, true);
      });
    this.watched.push({ view, review });
  }

  private look(cluster: Cluster, vitals: Vitals, followed: Followed, object: KubeObject | undefined): void {
    const { atFirst, present } = followed;
    const { name } = atFirst.metadata;
    const found = object ? vitals.ailmentOf(object, atFirst) : removed;
    const ailment = found?.state === vitals.ailmentOf(atFirst, atFirst)?.state ? undefined : found;
    if (ailment?.state === present?.state) return;
    if (present?.change) present.change.endMs = now();
    followed.present = ailment && { ...ailment, sinceMs: now() };
    if (!followed.present) return;

    const { state } = followed.present;
    const holders = this.holders().map(holderOf);
    followed.present.isExcused =
      holders.some((holds) => vitals.isDoingOf(holds, name, state)) ||
      cluster.ledger.steps.some(
        ({ subject }) => subject.name === name && resourceOf(subject) === resourceOf(vitals.kind),
      );
    // An operator that is on its way back may go from one ailment to another.
    const inDoubt = !!present?.isExcused || holders.some((holds) => vitals.mayBeDoingOf?.(holds));
    if (!followed.present.isExcused) this.report(cluster, vitals, followed, inDoubt);
  }

  private report({ identity }: Cluster, { kind }: Vitals, followed: Followed, inDoubt: boolean): void {
    const { present, atFirst } = followed;
    if (!present || ++followed.changes > mostChangesEach) return;
    const { state, detail, sinceMs: startMs } = present;
    const subject = `${kind.kind} ${atFirst.metadata.name}`;
    present.change = { cluster: identity.name, subject, state, detail, startMs, ...(inDoubt && { inDoubt }) };
    this.changes.push(present.change);
  }
}

export function describeChange(
  { subject, state, detail, startMs, endMs, inDoubt }: ClusterChange,
  runStartMs: number,
): string {
  const lasted = endMs === undefined ? 'and stayed so' : `for ${formatDuration(endMs - startMs)}`;
  const when = `${formatDuration(startMs - runStartMs)} into the run, ${lasted}`;
  const cause = inDoubt ? 'perhaps because a check had disturbed the cluster' : 'through no doing of the run';
  return `${subject} was ${state} ${when}, ${cause}${detail ? `: ${detail}` : '.'}`;
}

export function overlap(change: ClusterChange, check: { startMs: number; durationMs: number }): boolean {
  return (
    check.durationMs > 0 &&
    change.startMs <= check.startMs + check.durationMs &&
    (change.endMs ?? Infinity) >= check.startMs
  );
}
