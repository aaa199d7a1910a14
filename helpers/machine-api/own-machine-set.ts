import { hasRole } from '../cluster/identity.ts';
import { runLabel } from '../cluster/change/undo-step.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { done, pending } from '../cluster/observe/wait.ts';
import { expectEqual } from '../scenario/expectations.ts';
import { Inconclusive, listSome, Regression } from '../scenario/outcomes.ts';
import type { MachineTemplate } from './drafts.ts';
import { inMachineApi, machineLabels, machines as machineKind, machineSets } from './kinds.ts';
import type { Machine, MachineSet } from './kinds.ts';
import { MachineGroup } from './machine-group.ts';
import { describeMachine, hasInstance, isCloudLimit, isLeaving, troubleOf } from './machine-state.ts';
import { waitForMachinesToGo } from './settling.ts';

/** A MachineSet that a check may create, and that goes with its machines when the check ends. */
export class NewMachineSet {
  constructor(
    private readonly cluster: Cluster,
    private readonly template: MachineTemplate,
  ) {}

  /** It starts with one replica. */
  async create({ deletePolicy }: Pick<MachineSet['spec'], 'deletePolicy'> = {}): Promise<OwnMachineSet> {
    const { cluster } = this;
    const { infrastructureName, role, providerSpec } = this.template;
    const name = cluster.uniqueName(`${infrastructureName}-reverify`);
    const ofCluster = { [machineLabels.cluster]: infrastructureName };
    const matchLabels = { ...ofCluster, [machineLabels.set]: name };
    const labels = {
      ...matchLabels,
      [machineLabels.role]: role,
      [machineLabels.type]: role,
      [runLabel]: cluster.runId,
    };
    // Other people's pods are kept off nodes that are about to go.
    const taints = [{ key: 'reverify.io/temporary', effect: 'NoSchedule' }];
    const template = { metadata: { labels }, spec: { providerSpec: { value: providerSpec }, taints } };
    const spec = { replicas: 1, ...(deletePolicy && { deletePolicy }), selector: { matchLabels }, template };

    const group = await MachineGroup.watch(cluster, `MachineSet ${name}`, ({ metadata }) => metadata.name === name);
    await cluster.change.create(machineSets, { metadata: { ...inMachineApi, name, labels: ofCluster }, spec });
    return new OwnMachineSet(cluster, name, group);
  }
}

export class OwnMachineSet {
  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
    private readonly group: MachineGroup,
  ) {}

  /** Waits for the first Machine to become a Ready worker. Once it has an instance, that is up to the product. */
  async expectReadyWorker(): Promise<void> {
    const { group } = this;
    await this.firstInstance(() => this.judgeFailure());
    await group.waitFor({
      who: `the Machine of ${this.name}`,
      to: 'become a Ready node',
      deadline: 'machine',
      blame: 'product',
      until: () => {
        this.judgeFailure();
        return group.lookForSize(1);
      },
      explain: () =>
        group.nodes.length > 0
          ? []
          : ['An instance joins only if it can fetch its Ignition config from api-int and its CSRs are approved.'],
    });
    for (const node of group.nodes) expectEqual(`${node.metadata.name} is a worker`, hasRole(node, 'worker'), true);
  }

  /** Ages are kept in whole seconds, so the second Machine is asked for only once the first has its instance. */
  async addYoungerMachine(): Promise<{ older: string; younger: string }> {
    await this.firstInstance(() => this.group.requireNoFailure());
    await this.scaleTo(2);
    await this.group.reaches(2);
    const createdAt = ({ metadata }: Machine): string => metadata.creationTimestamp ?? '';
    const [older, younger] = this.group.machines.toSorted((one, other) =>
      createdAt(one).localeCompare(createdAt(other)),
    );
    if (!older || !younger || createdAt(older) === createdAt(younger))
      throw new Inconclusive(`The two Machines of ${this.name} were made in the same second, so neither is newer.`);
    return { older: older.metadata.name, younger: younger.metadata.name };
  }

  async annotate(machine: string, key: string, value: string): Promise<void> {
    await this.cluster.change.annotate(machineKind, { ...inMachineApi, name: machine }, key, value);
  }

  async scaleTo(replicas: number): Promise<void> {
    this.group.mark(`scaled to ${replicas}`);
    await this.cluster.change.set(machineSets, { ...inMachineApi, name: this.name }, ['spec', 'replicas'], replicas);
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
