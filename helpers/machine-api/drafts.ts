import type { Draft } from 'reverify';
import { runLabel } from 'reverify/domain';
import { inMachineApi, machineLabels, type MachineSet } from './kinds.ts';

/** All that tells the machines of one new MachineSet from those of another. */
export interface MachineTemplate {
  infrastructureName: string;
  role: string;
  providerSpec: object;
}

/**
 * Only what it takes to launch a machine is copied. With the original's labels Hive would delete the copy, with its
 * annotations the autoscaler would resize it, and its lifecycle hooks would hold the Machines for good.
 */
export function templateOf({ metadata, spec: { template } }: MachineSet): MachineTemplate {
  const labels = { ...metadata.labels, ...template.metadata?.labels };
  return {
    infrastructureName: labels[machineLabels.cluster] ?? '',
    role: labels[machineLabels.role] ?? 'worker',
    providerSpec: template.spec.providerSpec?.value ?? {},
  };
}

/** A label of the template that is put on and off a Machine, for the controller to count. */
export const probeLabel = 'reverify.io/probe';

/** A MachineSet of one replica. */
export function draftOf(
  { infrastructureName, role, providerSpec }: MachineTemplate,
  { name, runId, deletePolicy }: { name: string; runId: string } & Pick<MachineSet['spec'], 'deletePolicy'>,
): Draft {
  const ofCluster = { [machineLabels.cluster]: infrastructureName };
  const matchLabels = { ...ofCluster, [machineLabels.set]: name };
  const ofRole = { [machineLabels.role]: role, [machineLabels.type]: role };
  const labels = { ...matchLabels, ...ofRole, [runLabel]: runId, [probeLabel]: 'true' };
  // Other people's pods are kept off nodes that are about to go.
  const taints = [{ key: 'reverify.io/temporary', effect: 'NoSchedule' }];
  const template = { metadata: { labels }, spec: { providerSpec: { value: providerSpec }, taints } };
  const spec = { replicas: 1, ...(deletePolicy && { deletePolicy }), selector: { matchLabels }, template };
  return { metadata: { ...inMachineApi, name, labels: ofCluster }, spec };
}
