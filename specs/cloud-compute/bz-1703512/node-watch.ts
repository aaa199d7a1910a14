import type { Cluster } from '../../../helpers/cluster/cluster.ts';
import { nodes as nodeKind, type Node } from '../../../helpers/cluster/kinds.ts';
import type { View } from '../../../helpers/cluster/observe/view.ts';
import { watchFor } from '../../../helpers/cluster/observe/wait.ts';
import { isReady } from '../../../helpers/node/node-state.ts';
import { now } from '../../../helpers/scenario/clock.ts';
import { expectThat } from '../../../helpers/scenario/expectations.ts';
import { attach, chart } from '../../../helpers/scenario/findings.ts';
import { Inconclusive, listSome } from '../../../helpers/scenario/outcomes.ts';
import type { TimelineChart } from '../../../helpers/scenario/result.ts';
import { here } from '../../../helpers/scenario/scope.ts';
import { bootIdOf, disturbancesOf, plannedWorkOn, wentUnready } from './disturbances.ts';

interface Watched {
  before: Node;
  disturbances: Set<string>;
  /** Set if someone began to take the node down before anything happened to it. */
  excuse?: string;
  spans: TimelineChart['rows'][number]['spans'];
}

const excerptLines = 10;

/** Remembers all that happens to some nodes, from its start until the check ends. */
export class NodeWatch {
  private readonly watched = new Map<string, Watched>();
  private readonly startMs = now();

  private constructor(private readonly view: View<Node>) {}

  static async start(cluster: Cluster, names: string[]): Promise<NodeWatch> {
    const watch = new NodeWatch(await cluster.view(nodeKind));
    for (const name of names) {
      const before = watch.view.get(name);
      if (!before || !isReady(before)) throw new Inconclusive(`Node ${name} is no longer Ready.`);
      watch.watched.set(name, { before, disturbances: new Set(), spans: [] });
      watch.record(name, watch.startMs);
    }
    watch.view.onChange(({ object, atMs }) => watch.record(object.metadata.name, atMs));
    return watch;
  }

  /** If the work goes wrong while nodes were disturbed, they are the finding: rebooting nodes stall everything else. */
  async through<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (here().scope.signal.aborted) throw error;
      this.report();
      if (this.disturbed().length > 0) this.judge();
      throw error;
    }
  }

  /** Watches for azure.settleFor more, and fails if a node was disturbed at any time since the start. */
  async stayedUp(): Promise<void> {
    try {
      await watchFor({
        what: 'the scale-set nodes',
        over: [this.view],
        durationMs: here().scope.settings.azure.settleFor,
        inspect: () => {
          if (this.disturbed().length > 0) this.judge();
          return `${this.watched.size} nodes are undisturbed`;
        },
      });
    } finally {
      this.report();
    }
    this.judge();
  }

  private record(name: string, atMs: number): void {
    const watched = this.watched.get(name);
    if (!watched) return;
    const { before, disturbances, spans } = watched;
    const seen = this.view.get(name);
    if (seen && disturbances.size === 0) watched.excuse ??= plannedWorkOn(seen);
    for (const disturbance of disturbancesOf(before, seen)) disturbances.add(disturbance);

    const state = !seen
      ? 'gone'
      : !isReady(seen)
        ? 'not ready'
        : bootIdOf(seen) === bootIdOf(before)
          ? 'ready'
          : 'rebooted';
    const last = spans.at(-1);
    if (last) last.endMs = atMs;
    if (last?.state !== state) spans.push({ state, startMs: atMs, endMs: atMs });
  }

  private disturbed(): Watched[] {
    return [...this.watched.values()].filter(({ disturbances }) => disturbances.size > 0);
  }

  /** Throws if any node was disturbed. */
  private judge(): void {
    const describe = ({ before, disturbances }: Watched): string =>
      `${before.metadata.name} ${[...disturbances].join(' and ')}`;
    const disturbed = this.disturbed();
    const unexplained = disturbed.filter(({ excuse }) => !excuse);
    const [first] = disturbed;
    if (first && unexplained.length === 0)
      throw new Inconclusive(`Node ${describe(first)}, which says nothing: it ${first.excuse}.`);
    // Kubelets that cannot reach the API are marked unready too.
    const onlyUnready = unexplained.every(({ disturbances }) => [...disturbances].join() === wentUnready);
    if (first && onlyUnready && this.view.api.outages.totalMsSince(this.startMs) > 0)
      throw new Inconclusive(`Node ${describe(first)}, which says nothing: the API was away meanwhile.`);
    expectThat(`${this.watched.size} scale-set nodes`, {
      expected: 'no reboot, unreadiness or change of identity',
      actual: listSome(unexplained.map(describe)) || 'none',
      holds: unexplained.length === 0,
    });
  }

  private report(): void {
    for (const name of this.watched.keys()) this.record(name, now());
    const all = [...this.watched].sort(([, one], [, other]) => other.disturbances.size - one.disturbances.size);
    const lines = all.map(
      ([name, { before, disturbances }]) =>
        `${name}: ${[...disturbances].join(', ') || `stayed Ready with boot id ${bootIdOf(before)}`}`,
    );
    attach('Scale-set nodes', lines.join('\n'), { excerpt: lines.slice(0, excerptLines).join('\n') });
    chart({
      type: 'timeline',
      title: 'Scale-set nodes while the load balancer came and went',
      rows: all.map(([label, { spans }]) => ({ label, spans })),
    });
  }
}
