import {
  conditionOf,
  done,
  Inconclusive,
  isTrue,
  pending,
  premise,
  Regression,
  watchFor,
  type Cluster,
} from 'reverify';
import { clusterOperators, ignoring, listSome } from 'reverify/domain';
import { draftOf, probeLabel, type MachineTemplate } from './drafts.ts';
import { requireField } from './interference.ts';
import { inMachineApi, machines as machineKind, machineSets, type Machine, type MachineSet } from './kinds.ts';
import { MachineGroup } from './machine-group.ts';
import { describeMachine, hasInstance, isCloudLimit, isLeaving, troubleOf } from './machine-state.ts';
import { waitForMachinesToGo } from './settling.ts';

/** Creation times are kept in whole seconds. The rest allows for API servers whose clocks differ. */
const ageGapMs = 1500;

/** They serve an instance its config, approve its certificates, and make its node Ready. */
const operatorsForJoining = ['machine-config', 'machine-approver', 'network'];

/** A MachineSet that a check may create, and that goes with its machines when the check ends. */
export class NewMachineSet {
  constructor(
    private readonly cluster: Cluster,
    private readonly template: MachineTemplate,
  ) {}

  /** It starts with one replica. */
  async create({ deletePolicy }: Pick<MachineSet['spec'], 'deletePolicy'> = {}): Promise<OwnMachineSet> {
    const { cluster } = this;
    const name = cluster.uniqueName(`${this.template.infrastructureName}-reverify`);
    const group = await MachineGroup.watch(cluster, `MachineSet ${name}`, ({ metadata }) => metadata.name === name);
    await cluster.change.create(machineSets, draftOf(this.template, { name, runId: cluster.runId, deletePolicy }));
    await group.views.sets.sync();
    group.guard(() => {
      if (!group.sets.some(({ metadata }) => !metadata.deletionTimestamp))
        throw new Inconclusive(`MachineSet ${name} was deleted by someone else.`);
    });
    return new OwnMachineSet(cluster, name, group);
  }
}

export class OwnMachineSet {
  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
    /** For the logic that lies beside the built-in specs. */
    readonly group: MachineGroup,
  ) {}

  /** Waits for the first Machine to become a Ready node. Once it has an instance, that is up to the product. */
  async readyNode(): Promise<{ name: string; roles: string[] }> {
    const { cluster, group } = this;
    for (const name of operatorsForJoining) assumeAvailable(cluster, name);
    const [keepSize, keepMachines] = [this.sizeKeeper(1), this.machineKeeper()];
    const inspect = (): void => {
      this.judgeFailure();
      keepSize();
      keepMachines();
    };
    await this.firstInstance(inspect);
    await group.waitFor({
      who: `the Machine of ${this.name}`,
      to: 'become a Ready node',
      deadline: 'machine',
      // A node that was there and has gone is not one that could not join.
      blame: () =>
        group.machines.some(({ status }) => status?.nodeRef) && group.nodes.length === 0 ? 'cluster' : 'product',
      until: () => {
        inspect();
        return group.lookForSize(1);
      },
      explain: () =>
        group.machines.some(({ status }) => status?.nodeRef)
          ? group.nodes.length > 0
            ? []
            : ['Its node was deleted by someone else.']
          : ['An instance joins only if it can fetch its Ignition config from api-int and its CSRs are approved.'],
    });
    const { name = '', labels = {} } = group.nodes[0]?.metadata ?? {};
    return {
      name,
      roles: Object.keys(labels).flatMap((key) => /^node-role\.kubernetes\.io\/(.+)/.exec(key)?.[1] ?? []),
    };
  }

  /** Grows the set to two Ready machines of different ages. */
  async addYoungerMachine(): Promise<{ older: string; younger: string }> {
    const { group } = this;
    await this.firstInstance(() => group.requireNoFailure());
    await watchFor({
      what: `the first Machine of ${this.name} grow older`,
      over: [group.views.machines],
      durationMs: ageGapMs,
      inspect: () => listSome(group.machines.map(describeMachine)),
    });
    await this.scaleTo(2);
    await group.reaches(2, { inspect: this.sizeKeeper(2) });
    const createdAt = ({ metadata }: Machine): string => metadata.creationTimestamp ?? '';
    const [older, younger] = this.group.machines.toSorted((one, other) =>
      createdAt(one).localeCompare(createdAt(other)),
    );
    if (!older || !younger || createdAt(older) === createdAt(younger))
      throw new Inconclusive(`The two Machines of ${this.name} were made in the same second, so neither is newer.`);
    return { older: older.metadata.name, younger: younger.metadata.name };
  }

  /**
   * Returns once the MachineSet controller, which reads Machines from a cache, has the annotation. It does not report
   * annotations, but it counts the Machines that have all the template's labels, so one of those is changed next.
   */
  async annotate(machine: string, key: string, value: string): Promise<void> {
    const { cluster, group } = this;
    const name = { ...inMachineApi, name: machine };
    const isCounted = ({ metadata }: Machine): boolean =>
      !metadata.deletionTimestamp && !!metadata.labels?.[probeLabel];
    const wasCounted = isCounted(await cluster.change.annotate(machineKind, name, key, value));
    if (!group.machines.some(({ metadata }) => metadata.name === machine)) return;
    await cluster.change.label(machineKind, name, probeLabel, wasCounted ? null : 'true');
    await Promise.all([group.views.machines.sync(), group.views.sets.sync()]);
    await group.waitFor({
      who: 'the MachineSet controller',
      to: `see the annotation on Machine ${machine}`,
      deadline: 'controller',
      blame: 'cluster',
      until: () => {
        const [counted, actual] = [
          group.sets[0]?.status?.fullyLabeledReplicas ?? 0,
          group.machines.filter(isCounted).length,
        ];
        const hasSeen = wasCounted ? counted <= actual : counted >= actual;
        return hasSeen ? done() : pending(`it counts ${counted} fully labelled Machines, and there are ${actual}`);
      },
    });
  }

  async scaleTo(replicas: number): Promise<void> {
    this.group.mark(`scaled to ${replicas}`);
    await this.cluster.change.set(machineSets, { ...inMachineApi, name: this.name }, ['spec', 'replicas'], replicas);
    await this.group.views.sets.sync();
  }

  /** Returns those of the Machines that the controller has chosen to delete, as soon as it has chosen. */
  chosenToGo(...among: string[]): Promise<string[]> {
    const { group } = this;
    return group.waitFor({
      who: `MachineSet ${this.name}`,
      to: 'delete a Machine',
      deadline: 'controller',
      blame: 'cluster',
      until: () => {
        // A Machine with an error goes first under every policy.
        group.requireNoFailure();
        const staying = group.machines.filter((machine) => !isLeaving(machine)).map(({ metadata }) => metadata.name);
        const chosen = among.filter((name) => !staying.includes(name));
        return chosen.length > 0 ? done(chosen) : pending('no Machine is being deleted');
      },
    });
  }

  async remove(): Promise<void> {
    await this.cluster.change.delete(machineSets, { ...inMachineApi, name: this.name });
    await waitForMachinesToGo(this.cluster, { set: this.name });
  }

  private sizeKeeper(replicas: number): () => void {
    const { cluster, group } = this;
    return () => group.sets.forEach((set) => requireField(cluster, machineSets, set, ['spec', 'replicas'], replicas));
  }

  private machineKeeper(): () => void {
    const { group } = this;
    const seen = new Set<string>();
    return () => {
      for (const { metadata } of group.machines) seen.add(metadata.name);
      for (const name of seen) {
        const machine = group.views.machines.get(name);
        if (!machine || isLeaving(machine))
          throw new Inconclusive(`Machine ${name} was deleted by someone else, such as a MachineHealthCheck.`);
      }
    };
  }

  private firstInstance(inspect: () => void): Promise<void> {
    const { group } = this;
    return group.waitFor({
      who: `MachineSet ${this.name}`,
      to: 'launch an instance',
      deadline: 'machine',
      blame: 'cluster',
      until: () => {
        inspect();
        const { machines } = group;
        if (machines.some(hasInstance)) return done();
        return pending(listSome(machines.map(describeMachine)) || 'it has no Machine', machines.length);
      },
    });
  }

  private judgeFailure(): void {
    const { failed } = this.group;
    if (!failed) return;
    const sentence = `Machine ${describeMachine(failed)}.`;
    if (isCloudLimit(troubleOf(failed) ?? '')) throw new Inconclusive(`${sentence} The cloud has no room for it.`);
    if (failed.status?.errorReason === 'InvalidConfiguration')
      throw new Inconclusive(`${sentence} Check the settings that it was built from.`);
    throw new Regression(sentence);
  }
}

function assumeAvailable(cluster: Cluster, name: string): void {
  premise(`the operator ${name} is available`, async () => {
    const operator = await cluster.find(clusterOperators, { name }).catch(ignoring(404));
    if (!operator || isTrue(operator, 'Available')) return undefined;
    return `It is not: ${conditionOf(operator, 'Available')?.message || 'it gives no reason'}`;
  });
}
