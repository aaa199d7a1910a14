// The names by which a run's pools, and its marks on other people's objects, can be told.
import type { Cluster, Draft } from 'reverify';
import type { MachineConfigPool } from 'reverify/node';
import { roleLabel } from './kinds.ts';

/** Not the report's `custom-kubelet`: the owner's own KubeletConfig may well select on that one. */
export const selectorLabel = 'reverify.io/custom-kubelet';

export const nodeRolePrefix = 'node-role.kubernetes.io/';

/**
 * Through 4.14 MachineConfigs merge by name, so the pool's must sort after `99-worker-`. Through 4.5 the name may
 * have 15 characters at most: with the pool's UID it becomes a finalizer, and those end at 63. Early 4.7 takes a
 * hyphen in it for the start of a MachineConfig's suffix (BZ-1946584).
 */
export function newPoolName(cluster: Cluster): string {
  return cluster.uniqueName('zz').replaceAll('-', '');
}

/** The run that gave a pool this name, if one did. */
export function runOfPoolName(name: string): string | undefined {
  return /^zz([\da-f]{8})\d*$/.exec(name)?.[1];
}

/** It follows the workers, and has the nodes that are given its name as a role. */
export function newPoolDraft(name: string, workers?: MachineConfigPool): Draft & Pick<MachineConfigPool, 'spec'> {
  return {
    metadata: { name },
    spec: {
      // Before 4.22 a custom pool does not follow this by itself, and its node would change its OS twice.
      ...(workers?.spec.osImageStream && { osImageStream: workers.spec.osImageStream }),
      machineConfigSelector: { matchExpressions: [{ key: roleLabel, operator: 'In', values: ['worker', name] }] },
      nodeSelector: { matchLabels: { [nodeRolePrefix + name]: '' } },
    },
  };
}
