// Keeps views of a cluster's operators, nodes and pools for the whole run, and notes what others do to them.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Cluster } from '../cluster/cluster.ts';
import { allDomains } from '../cluster/domains.ts';
import { internal } from '../cluster/internal.ts';
import { resourceOf, type KubeObject } from '../cluster/kinds.ts';
import type { View } from '../cluster/observe/view.ts';
import { holderOf, type Problem, type HealthRule } from '../cluster/observe/health-rule.ts';
import type { Claim } from '../scenario/claims.ts';
import { now } from '../scenario/clock.ts';
import type { ClusterChange } from '../scenario/result.ts';
import { here, places, type Place, type Scope } from '../scenario/scope.ts';
import { formatDuration } from '../settings/duration.ts';

const removed: Problem = { state: 'removed', detail: '' };
/** An object that flaps must not fill the reports. */
const mostChangesEach = 20;

interface Followed {
  atFirst: KubeObject;
  /** How it differs from then, since when, and what has been reported of that. */
  present?: Problem & { sinceMs: number; change?: ClusterChange; isExcused?: boolean };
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
    await this.briefly(() =>
      clusters.flatMap((cluster) =>
        allDomains()
          .flatMap(({ health = [] }) => health)
          .map((rule) => this.follow(cluster, rule)),
      ),
    );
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

  private async follow(cluster: Cluster, rule: HealthRule): Promise<void> {
    const view = await cluster.view(rule.kind);
    const followed = new Map(
      view.items.map((atFirst): [string, Followed] => [atFirst.metadata.name, { atFirst, changes: 0 }]),
    );
    view.onChange(({ object: { metadata } }) => {
      const one = followed.get(metadata.name);
      if (one) this.look(cluster, rule, one, view.get(metadata.name));
    });
    const review = (): void =>
      followed.forEach((one) => {
        // What a check has removed does not come back.
        if (one.present?.isExcused && view.get(one.atFirst.metadata.name)) this.report(cluster, rule, one, true);
      });
    this.watched.push({ view, review });
  }

  private look(cluster: Cluster, rule: HealthRule, followed: Followed, object: KubeObject | undefined): void {
    const { atFirst, present } = followed;
    const { name } = atFirst.metadata;
    const found = object ? rule.problemOf(object, atFirst) : removed;
    const problem = found?.state === rule.problemOf(atFirst, atFirst)?.state ? undefined : found;
    if (problem?.state === present?.state) return;
    if (present?.change) present.change.endMs = now();
    followed.present = problem && { ...problem, sinceMs: now() };
    if (!followed.present) return;

    const { state } = followed.present;
    const holders = this.holders().map(holderOf);
    followed.present.isExcused =
      holders.some((holds) => rule.isCausedBy(holds, name, state)) ||
      cluster[internal].ledger.steps.some(
        ({ subject }) => subject.name === name && resourceOf(subject) === resourceOf(rule.kind),
      );
    // An operator that is on its way back may go from one problem to another.
    const inDoubt = !!present?.isExcused || holders.some((holds) => rule.mayBeCausedBy?.(holds));
    if (!followed.present.isExcused) this.report(cluster, rule, followed, inDoubt);
  }

  private report({ identity }: Cluster, { kind }: HealthRule, followed: Followed, inDoubt: boolean): void {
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
  const cause = inDoubt ? 'perhaps because a check had disturbed the cluster' : 'not caused by the run';
  return `${subject} was ${state} ${when}, ${cause}${detail ? `: ${detail}` : '.'}`;
}

export function overlap(change: ClusterChange, check: { startMs: number; durationMs: number }): boolean {
  return (
    check.durationMs > 0 &&
    change.startMs <= check.startMs + check.durationMs &&
    (change.endMs ?? Infinity) >= check.startMs
  );
}
