import {
  attach,
  conditionOf,
  done,
  Inconclusive,
  isTrue,
  nodes as nodeKind,
  NotApplicable,
  note,
  pending,
  premise,
  waitFor,
  type Cluster,
} from 'reverify';
import {
  clusterVersions,
  currentScope,
  hasRole,
  infrastructures,
  isControlPlane,
  listSome,
  recordCommand,
  sickOperators,
  withDetails,
} from 'reverify/domain';
import {
  describeMachine,
  hasFailed,
  inMachineApi,
  isCloudLimit,
  isLeaving,
  isMaster,
  machines as machineKind,
  machineSets,
  troubleOf,
  type Machine,
} from 'reverify/machine-api';
import { isReady } from 'reverify/node';
import { whyNotFromInstaller } from './later-machines.ts';

/**
 * `stranded` never had a node and never will. `sick` is in trouble for another reason: it had a node once, or the
 * cloud has no room for it.
 */
export function standingOf(machine: Machine, patienceMs: number): 'well' | 'coming' | 'sick' | 'stranded' {
  const trouble = troubleOf(machine);
  if (isLeaving(machine)) return 'well';
  if (machine.status?.nodeRef) return hasFailed(machine) ? 'sick' : 'well';
  // On such a cluster nothing could make a master of it.
  if (isMaster(machine)) return 'stranded';
  if (trouble) return isCloudLimit(trouble) ? 'sick' : 'stranded';
  // eslint-disable-next-line no-restricted-syntax -- compared with the server's wall clock
  return Date.now() - Date.parse(machine.metadata.creationTimestamp ?? '') > patienceMs ? 'stranded' : 'coming';
}

/** A cluster that was installed on user-provisioned infrastructure. */
export class UpiCluster {
  private sickMachines: Machine[] = [];

  constructor(private readonly cluster: Cluster) {}

  /** One sentence for each. A Machine that someone is just launching is given its time. */
  async strandedMachines(): Promise<string[]> {
    const { cluster } = this;
    if (!(await cluster.serves(machineKind))) {
      note('This cluster has no Machine API, and so no Machines.');
      return [];
    }
    using machines = await cluster.view(machineKind, inMachineApi);
    const { deadlines } = currentScope().settings;
    const that = (standing: ReturnType<typeof standingOf>): Machine[] =>
      machines.items.filter((machine) => standingOf(machine, deadlines.machine) === standing);
    premise('the installation left these Machines', () =>
      whyNotFromInstaller(cluster, [...that('stranded'), ...that('coming')]),
    );
    await waitFor({
      who: 'the Machines',
      to: 'get their nodes',
      deadline: 'machine',
      blame: 'product',
      over: [machines],
      until: () =>
        that('stranded').length > 0 || that('coming').length === 0
          ? done()
          : pending(listSome(that('coming').map(describeMachine))),
    });

    this.sickMachines = that('sick');
    const excerpt = machines.items.map(describeMachine).join('\n') || `No Machine in ${inMachineApi.namespace}.`;
    attach('Machines', excerpt, { excerpt });
    const sets = (await cluster.list(machineSets, inMachineApi)).map(({ metadata }) => metadata.name);
    if (sets.length > 0) note(`The cluster has MachineSets, which the guide allows: ${listSome(sets)}.`);
    return that('stranded').map(describeMachine);
  }

  async internalApiUrl(): Promise<string> {
    const name = { name: 'cluster' };
    recordCommand('equivalent', this.cluster.commands.get(infrastructures, name));
    return (await this.cluster.get(infrastructures, name)).status?.apiServerInternalURI ?? 'absent';
  }

  /** Whatever is amiss here is no sign of the bug, but keeps the installation from counting as a good one. */
  async requireComplete(): Promise<void> {
    const { cluster } = this;
    recordCommand('equivalent', cluster.commands.get(clusterVersions, { name: 'version' }));
    recordCommand('equivalent', cluster.commands.get(nodeKind, {}));
    const version = await cluster.get(clusterVersions, { name: 'version' });
    const nodes = await cluster.list(nodeKind);
    const masters = nodes.filter(isControlPlane);
    const workers = nodes.filter((node) => hasRole(node, 'worker') && !isControlPlane(node));
    const ready = workers.filter(isReady).map(({ metadata }) => metadata.name);
    const isCompact = workers.length === 0 && masters.some((node) => hasRole(node, 'worker'));

    const ailments = [
      !version.status?.history?.some(({ state }) => state === 'Completed') && 'The installation has not completed.',
      !isTrue(version, 'Available') &&
        `ClusterVersion is not Available: ${conditionOf(version, 'Available')?.message || 'it gives no reason'}`,
      ...(await sickOperators(cluster)),
      ...masters.map((node) => !isReady(node) && `The master ${node.metadata.name} is not Ready.`),
      !isCompact && ready.length === 0 && 'No worker is Ready.',
      ...this.sickMachines.map((machine) => `Machine ${describeMachine(machine)}.`),
    ].filter((problem) => typeof problem === 'string');
    if (ailments.length > 0) throw new Inconclusive(withDetails('The cluster is not in good health.', ailments));
    if (isCompact) {
      const finding = 'This cluster runs its workloads on its masters, and has no workers to show.';
      if (cluster.identity.topology === 'single-node' || currentScope().settings.aws.compact)
        throw new NotApplicable(finding);
      // Following the guide makes the masters schedulable, so this is also how workers that never joined look.
      throw new Inconclusive(`${finding} If it is meant to have none, say so in the setting aws.compact.`);
    }
    note(`${masters.length} masters and ${ready.length} of ${workers.length} workers are Ready: ${listSome(ready)}.`);
  }
}
