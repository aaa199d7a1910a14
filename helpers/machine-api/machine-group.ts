import {
  attach,
  done,
  Inconclusive,
  nodes as nodeKind,
  now,
  pending,
  toRead,
  waitFor,
  type Cluster,
  type Look,
  type Node,
  type View,
  type Wait,
} from 'reverify';
import { chart, listSome, type StepChart, type Watched } from 'reverify/domain';
import { blockedEvictions, isReady, toSeeBudgets } from 'reverify/node';
import { namingCulprit } from './interference.ts';
import { inMachineApi, machines as machineKind, machineSets, type Machine, type MachineSet } from './kinds.ts';
import {
  countsOf,
  describeCounts,
  describeMachine,
  hasFailed,
  hasInstance,
  isLeaving,
  machinesOf,
  type Counts,
} from './machine-state.ts';

export const toSeeMachines = [
  ...toRead(machineSets, inMachineApi),
  ...toRead(machineKind, inMachineApi),
  ...toRead(nodeKind),
  ...toSeeBudgets,
];

export type Size = Counts & Record<'machines' | 'nodes' | 'Ready nodes', number>;

type GroupWait<T> = Omit<Wait<T>, 'over'> & { alsoOver?: Watched[] };

/** Some MachineSets with their Machines and Nodes, watched and charted until the check ends. */
export class MachineGroup {
  /** The first Machine seen to fail. It is remembered, since a MachineHealthCheck deletes such a one at once. */
  failed?: Machine;
  private readonly nodesSeen = new Set<string>();
  private readonly stagesSeen = new Set<string>();
  private readonly guards = new Set<() => void>();
  private readonly drawing: StepChart;

  private constructor(
    private readonly cluster: Cluster,
    private readonly title: string,
    private readonly includes: (set: MachineSet) => boolean,
    readonly views: { sets: View<MachineSet>; machines: View<Machine>; nodes: View<Node> },
  ) {
    const series = ['desired', 'ready'].map((name) => ({ name, points: [] }));
    this.drawing = { type: 'steps', title: `${title}: replicas`, unit: 'replicas', endMs: 0, series, marks: [] };
    for (const view of [views.sets, views.machines]) view.onNews(() => this.record());
    this.record();
  }

  static async watch(cluster: Cluster, title: string, includes: (set: MachineSet) => boolean): Promise<MachineGroup> {
    const [sets, machines, nodes] = await Promise.all([
      cluster.view(machineSets, inMachineApi),
      cluster.view(machineKind, inMachineApi),
      cluster.view(nodeKind),
    ]);
    const group = new MachineGroup(cluster, title, includes, { sets, machines, nodes });
    chart(group.drawing);
    return group;
  }

  get sets(): MachineSet[] {
    return this.views.sets.items.filter(this.includes);
  }

  /** Those that are being deleted too. */
  get machines(): Machine[] {
    return machinesOf(this.sets, this.views.machines.items);
  }

  /** Also those whose Machine has gone. */
  get nodes(): Node[] {
    return [...this.nodesSeen].flatMap((name) => this.views.nodes.get(name) ?? []);
  }

  mark(label: string): void {
    this.drawing.marks.push({ label, atMs: now() });
  }

  /** Every wait from here on also calls this, which throws once the wait has lost its point. */
  guard(inspect: () => void): void {
    this.guards.add(inspect);
  }

  /** Whether it ends well or not, the MachineSets and Machines as they then are go into the report. */
  async waitFor<T>({ alsoOver = [], ...wait }: GroupWait<T>): Promise<T> {
    try {
      const over = [...Object.values(this.views), ...alsoOver];
      const until = (): Look<T> => {
        const look = wait.until();
        for (const inspect of this.guards) inspect();
        return look;
      };
      const explain = (): Promise<string[]> => whyNotDrained(this.cluster, this.machines);
      return await namingCulprit(waitFor({ explain, ...wait, over, until }));
    } finally {
      this.record();
      const sets = this.sets.map((set) => `${set.metadata.name}: ${describeCounts(countsOf([set]))}`);
      const excerpt = sets.join('\n') || 'No MachineSet.';
      attach(this.title, [excerpt, ...this.machines.map(describeMachine)].join('\n'), { excerpt });
    }
  }

  /** Done when there are exactly this many of everything, and all are Ready. The deadline is for each next stage. */
  lookForSize(replicas: number): Look<void> {
    const { sets, machines } = this;
    const size = this.size();
    // Counts from before the last change of a set prove nothing.
    const current = sets.every(({ metadata, status }) => status?.observedGeneration === metadata.generation);
    const unsettled = machines.filter((machine) => isLeaving(machine) || !machine.status?.nodeRef);
    if (current && unsettled.length === 0 && Object.values(size).every((count) => count === replicas)) return done();

    const counts = `${describeCounts(countsOf(sets))}; ${size['Ready nodes']} of ${size.nodes} nodes Ready`;
    this.stagesSeen.add(`${counts} ${machines.filter(hasInstance).length} ${unsettled.length}`);
    const details = listSome(unsettled.map(describeMachine), 3);
    return pending([counts, details].filter(Boolean).join('; '), this.stagesSeen.size);
  }

  /** Machines that fail or do not come up are the cloud's trouble, not a regression. */
  async reaches(replicas: number, guard?: { over?: Watched[]; inspect: () => void }): Promise<Size> {
    await this.waitFor({
      who: this.title,
      to: `have ${replicas} Ready ${replicas === 1 ? 'machine' : 'machines'}`,
      deadline: 'machine',
      blame: 'cluster',
      alsoOver: guard?.over,
      until: () => {
        guard?.inspect();
        this.requireNoFailure();
        return this.lookForSize(replicas);
      },
    });
    return this.size();
  }

  requireNoFailure(): void {
    if (this.failed) throw new Inconclusive(`Machine ${describeMachine(this.failed)}.`);
  }

  private size(): Size {
    const { sets, machines, nodes } = this;
    const readyNodes = nodes.filter(isReady).length;
    return { ...countsOf(sets), machines: machines.length, nodes: nodes.length, 'Ready nodes': readyNodes };
  }

  private record(): void {
    for (const machine of this.machines) {
      if (machine.status?.nodeRef) this.nodesSeen.add(machine.status.nodeRef.name);
      if (hasFailed(machine) && !isLeaving(machine)) this.failed ??= machine;
    }
    const { desired, ready } = countsOf(this.sets);
    const atMs = (this.drawing.endMs = now());
    this.drawing.series.forEach(({ name, points }) => {
      const value = name === 'desired' ? desired : ready;
      if (points.at(-1)?.value !== value) points.push({ atMs, value });
    });
  }
}

/** The budgets that keep those of these Machines that are being deleted. */
export async function whyNotDrained(cluster: Cluster, machines: Machine[]): Promise<string[]> {
  const draining = machines.filter(isLeaving).flatMap(({ status }) => status?.nodeRef?.name ?? []);
  const blocked = draining.length > 0 ? await blockedEvictions(cluster) : [];
  return blocked.filter(({ node }) => draining.includes(node)).map(({ sentence }) => sentence);
}
