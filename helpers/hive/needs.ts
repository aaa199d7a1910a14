import {
  Inconclusive,
  NotApplicable,
  premise,
  toDo,
  toRead,
  type Cluster,
  type NeedContext,
  type Permission,
} from 'reverify';
import { nameOf, type Hub } from 'reverify/domain';
import { inMachineApi, isMaster, machines as machineKind, meetMachineApi, type Machine } from 'reverify/machine-api';
import { reliesOnHive } from './controller.ts';
import { secrets } from './hub.ts';
import { clusterDeployments, machinePools, type MachinePool } from './kinds.ts';

export function hubOf({ hub }: NeedContext): Hub {
  if (!hub) throw new Error('A need that says usesHub is given the hub.');
  return hub;
}

/** Returns the deployment's pools, that of the workers first. */
export async function meetHive(
  { cluster: hub, deployment: { metadata, spec } }: Hub,
  verbs: Permission['verb'][],
): Promise<[MachinePool, ...MachinePool[]]> {
  const { namespace } = metadata;
  await hub.requirePermissions(
    toRead(clusterDeployments, { namespace }),
    toDo(['get'], secrets, { namespace, name: spec.clusterMetadata?.adminKubeconfigSecretRef?.name }),
    toRead(machinePools, { namespace }),
    toDo(verbs, machinePools, { namespace }),
  );
  await reliesOnHive(hub, nameOf(metadata));
  const [first, ...rest] = (await hub.list(machinePools, { namespace }))
    .filter((pool) => pool.spec.clusterDeploymentRef.name === metadata.name && !pool.metadata.deletionTimestamp)
    .sort((one, other) => Number(other.spec.name === 'worker') - Number(one.spec.name === 'worker'));
  if (!first) throw new NotApplicable(`ClusterDeployment ${nameOf(metadata)} has no MachinePool.`);
  return [first, ...rest];
}

export async function meetTarget(target: Cluster, permissions: Permission[] = []): Promise<Machine[]> {
  await meetMachineApi(target, permissions);
  const machines = await target.list(machineKind, inMachineApi);
  const noMaster = 'The managed cluster has no master Machine, without which Hive leaves its pools alone.';
  if (!machines.some(isMaster)) throw new Inconclusive(noMaster);
  premise('Hive finds a master Machine', async () =>
    (await target.list(machineKind, inMachineApi)).some(isMaster) ? undefined : noMaster,
  );
  return machines;
}
