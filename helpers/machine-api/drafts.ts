import { machineLabels, type MachineSet } from './kinds.ts';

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
