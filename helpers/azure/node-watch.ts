import {
  premise,
  attach,
  expectThat,
  Inconclusive,
  nodes as nodeKind,
  now,
  watchFor,
  type Cluster,
  type Node,
  type Premise,
  type View,
} from 'reverify';
import { messageOf, chart, currentScope, listSome, whoWrote, type TimelineChart } from 'reverify/domain';
import { interruptibility, isReady } from 'reverify/node';
import { bootIdOf, cordoned, disturbancesOf, excuseFor, wentUnready } from './disturbances.ts';

interface Watched {
  before: Node;
  disturbances: Set<string>;
  /** Set if the cloud may take the node down, or someone began to before anything happened to it. */
  excuse?: string;
  spans: TimelineChart['rows'][number]['spans'];
}

const excerptLines = 10;

/** Ends the watching early. */
class Disturbed extends Error {}

/** Remembers all that happens to some nodes, from its start until the check ends. */
export class NodeWatch {
  private readonly watched = new Map<string, Watched>();
  private readonly startMs = now();

  private constructor(
    private readonly cluster: Cluster,
    private readonly view: View<Node>,
    private readonly excuses: Premise[],
  ) {}

  /** `excuses` are premises that explain a load balancer that does not come or go, but no reboot. */
  static async start(cluster: Cluster, names: string[], excuses: Premise[]): Promise<NodeWatch> {
    const watch = new NodeWatch(cluster, await cluster.view(nodeKind), excuses);
    for (const name of names) {
      const before = watch.view.get(name);
      if (!before || !isReady(before)) throw new Inconclusive(`Node ${name} is no longer Ready.`);
      watch.watched.set(name, { before, disturbances: new Set(), excuse: interruptibility(before), spans: [] });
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
      if (currentScope().signal.aborted) throw error;
      this.report();
      if (this.disturbed().length === 0) throw error;
      const unexplained = await this.unexplained().catch((excuse: unknown) => {
        // The work's own failure is on the record already, and only a premise can excuse it.
        premise('nobody else disturbs the nodes', () => messageOf(excuse));
        throw excuse;
      });
      try {
        this.expectNone(unexplained);
      } catch (finding) {
        throw Object.assign(finding as Error, { cause: error });
      }
      throw error;
    }
  }

  /** A further premise of that sort. */
  excusedBy(excuse: Premise): Premise {
    this.excuses.push(excuse);
    return excuse;
  }

  /**
   * Watches for azure.settleFor more, or until a node is disturbed. Returns what has happened to nodes since the start,
   * and throws Inconclusive if all of it has another cause.
   */
  async disturbances(): Promise<string[]> {
    try {
      await watchFor({
        what: 'the scale-set nodes',
        over: [this.view],
        durationMs: currentScope().settings.azure.settleFor,
        inspect: () => {
          if (this.disturbed().length > 0) throw new Disturbed();
          return `${this.watched.size} nodes are undisturbed`;
        },
      });
    } catch (error) {
      if (!(error instanceof Disturbed)) throw error;
    } finally {
      this.report();
    }
    return this.unexplained();
  }

  private record(name: string, atMs: number): void {
    const watched = this.watched.get(name);
    if (!watched) return;
    const { before, disturbances, spans } = watched;
    const seen = this.view.get(name);
    if (seen && disturbances.size === 0) watched.excuse ??= excuseFor(before, seen);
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

  private async unexplained(): Promise<string[]> {
    const describe = ({ before, disturbances }: Watched): string =>
      `${before.metadata.name} ${[...disturbances].join(' and ')}`;
    const disturbed = this.disturbed();
    const unexplained = disturbed.filter(({ excuse }) => !excuse);
    const [first] = disturbed;
    if (first && unexplained.length === 0) {
      const { metadata } = first.before;
      const isCordoned = first.excuse === cordoned && this.view.get(metadata)?.spec?.unschedulable;
      const by = isCordoned ? await whoWrote(this.cluster, nodeKind, metadata, ['spec', 'unschedulable']) : '';
      throw new Inconclusive(`Node ${describe(first)}, which says nothing: it ${first.excuse}${by}.`);
    }
    // Kubelets that cannot reach the API are marked unready too.
    const onlyUnready = unexplained.every(({ disturbances }) => [...disturbances].join() === wentUnready);
    if (first && onlyUnready && this.cluster.awayMsSince(this.startMs) > 0)
      throw new Inconclusive(`Node ${describe(first)}, which says nothing: the API was away meanwhile.`);
    // The bug restarts the masters too, and the service controller with them.
    if (first) this.excuses.forEach((excuse) => excuse.release());
    return unexplained.map(describe);
  }

  private expectNone(disturbances: string[]): void {
    expectThat(`${this.watched.size} scale-set nodes`, {
      expected: 'no reboot, unreadiness or change of identity',
      actual: listSome(disturbances) || 'none',
      holds: disturbances.length === 0,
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
