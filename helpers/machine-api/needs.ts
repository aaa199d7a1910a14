import {
  claim,
  Inconclusive,
  isTrue,
  NotApplicable,
  toCreate,
  toDo,
  type Cluster,
  type Need,
  type Permission,
} from 'reverify';
import {
  listSome,
  requireCreateAdmitted,
  requireHealthyOperator,
  requireNoUpgrade,
  requirePatchAdmitted,
} from 'reverify/domain';
import { newNodes } from 'reverify/node';
import { draftOf, probeLabel, templateOf, type MachineTemplate } from './drafts.ts';
import { inMachineApi, machineLabels, machines, machineSets, type MachineSet } from './kinds.ts';
import { toSeeMachines } from './machine-group.ts';
import { NewMachineSet } from './own-machine-set.ts';

export const toCreateMachineSet = toCreate(machineSets, inMachineApi);

export function reliesOnMachineApi(cluster: Cluster, container = 'machine-controller'): void {
  cluster.reliesOn({ ...inMachineApi, labels: 'api=clusterapi,k8s-app=controller', container });
}

/** The Machine API is there and may be used. Whether it is well is for `requireWorkingMachineApi`. */
export async function meetMachineApi(cluster: Cluster, ...morePermissions: Permission[][]): Promise<void> {
  if (!(await cluster.serves(machineSets)))
    throw new NotApplicable('This cluster has no Machine API: it is hosted, left the capability out, or is too old.');
  await cluster.requirePermissions(toSeeMachines, ...morePermissions);
  claim(newNodes);
}

export async function requireWorkingMachineApi(cluster: Cluster): Promise<void> {
  await requireNoUpgrade(cluster);
  await requireHealthyOperator(cluster, 'machine-api');
}

/** Managed clusters refuse by webhook. What the Machine API's own webhook objects to, the write will say in its step. */
async function unlessOwnWebhook(dryRun: Promise<void>): Promise<void> {
  await dryRun.catch((error: unknown) => {
    const isOwn = error instanceof NotApplicable && /webhook "[^"]*\.machine\.openshift\.io"/.test(error.message);
    if (!isOwn) throw error;
  });
}

export function requireSetCreatable(cluster: Cluster, template: MachineTemplate): Promise<void> {
  const { runId } = cluster;
  const draft = draftOf(template, { name: `${template.infrastructureName}-reverify-${runId}`, runId });
  return unlessOwnWebhook(requireCreateAdmitted(cluster, machineSets, draft));
}

export async function requireSetsEditable(cluster: Cluster): Promise<void> {
  const [any] = await cluster.list(machineSets, inMachineApi);
  const patch = { metadata: { labels: { [probeLabel]: 'true' } } };
  if (any) await unlessOwnWebhook(requirePatchAdmitted(cluster, machineSets, any, patch));
}

/** A MachineSet of Linux workers that has shown that it can launch one. Spot instances come last: they may vanish. */
export function setToCopy(sets: MachineSet[]): MachineSet {
  const inUse = sets.filter((set) => {
    const labels = set.spec.template.metadata?.labels ?? {};
    const isLinuxWorker = labels[machineLabels.role] !== 'master' && labels['machine.openshift.io/os-id'] !== 'Windows';
    // A paused one is run by Cluster API.
    return isLinuxWorker && !!set.spec.replicas && !isTrue(set, 'Paused');
  });
  if (inUse.length === 0) throw new NotApplicable('This cluster has no MachineSet with Linux workers to copy.');
  const rank = (set: MachineSet): number => {
    const { role, providerSpec } = templateOf(set);
    const isSpot = Object.entries(providerSpec).some(([key, value]) => /^(spot|preemptible)/.test(key) && value);
    return 2 * Number(isSpot) + Number(role !== 'worker');
  };
  const [proven] = inUse.filter(({ status }) => status?.readyReplicas).sort((one, other) => rank(one) - rank(other));
  if (!proven)
    throw new Inconclusive(
      `No MachineSet has a Ready machine, so none is fit to copy: ${listSome(inUse.map(({ metadata }) => metadata.name))}.`,
    );
  return proven;
}

/** A copy of one of the cluster's MachineSets, which the check will grow to this many machines. */
export function machineSetCopy(replicas: number): Need<NewMachineSet> {
  return {
    outline: { machines: replicas },
    async meet({ cluster, costs, explains }) {
      if (cluster.identity.platform === 'BareMetal')
        throw new NotApplicable('On bare metal a new Machine would claim and wipe a spare host.');
      await meetMachineApi(cluster);
      const source = setToCopy(await cluster.list(machineSets, inMachineApi));
      await cluster.requirePermissions(
        toCreateMachineSet,
        toDo(['patch'], machineSets, inMachineApi),
        toDo(['patch'], machines, inMachineApi),
      );
      await requireSetCreatable(cluster, templateOf(source));
      explains?.(`MachineSet ${source.metadata.name} is copied, since it has a Ready Linux machine.`);
      reliesOnMachineApi(cluster, 'machineset-controller');
      await requireWorkingMachineApi(cluster);
      costs({ machines: replicas, disturbs: [`adds and removes ${replicas} workers like ${source.metadata.name}'s`] });
      return new NewMachineSet(cluster, templateOf(source));
    },
  };
}
