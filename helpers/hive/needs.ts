import type { Cluster } from '../cluster/cluster.ts';
import type { Hub } from '../cluster/hub.ts';
import { nameOf } from '../cluster/kinds.ts';
import { toDo, toRead, type Permission } from '../cluster/permissions.ts';
import { inMachineApi, machines as machineKind, machineSets } from '../machine-api/kinds.ts';
import type { Machine, MachineSet } from '../machine-api/kinds.ts';
import { countsOf, describeCounts, isLeaving, isMaster, machinesOf } from '../machine-api/machine-state.ts';
import { meetMachineApi, reliesOnMachineApi, requireWorkingMachineApi } from '../machine-api/needs.ts';
import { blockedEvictions } from '../node/budgets.ts';
import type { Need, NeedContext } from '../cluster/need.ts';
import { Inconclusive, listSome, NotApplicable } from '../scenario/outcomes.ts';
import { requireHiveRunning, secrets } from './hub.ts';
import { clusterDeployments, machinePools, type MachinePool } from './kinds.ts';
import { belongsTo } from './pool-watch.ts';
import { ScalablePool } from './scalable-pool.ts';

/** A pool of the managed cluster that has a fixed size. The platform is spelled as in a ClusterDeployment. */
export function poolToScale(platform: string): Need<ScalablePool> {
  return {
    usesHub: true,
    async meet(context) {
      const { cluster, costs, settings } = context;
      const hub = hubOf(context);
      const { metadata, spec } = hub.deployment;
      if (!spec.platform?.[platform]) {
        const actual = Object.keys(spec.platform ?? {}).join() || 'no platform';
        throw new NotApplicable(`ClusterDeployment ${nameOf(metadata)} is on ${actual}, not ${platform}.`);
      }
      const pools = await meetHive(hub, ['patch']);
      // Never some other pool by default: its machines may hold local disks, or be costly to launch.
      const pool = pools.find(({ spec }) => spec.name === settings.hive.machinePool);
      if (!pool || pool.spec.autoscaling) {
        const problem = pool ? 'is autoscaled, so Hive would not set its replicas' : 'does not exist';
        const fixed = listSome(pools.flatMap(({ spec }) => (spec.autoscaling ? [] : [spec.name]))) || 'none';
        throw new NotApplicable(
          `The pool ${settings.hive.machinePool} ${problem}. Pools of a fixed size, for the setting hive.machinePool: ${fixed}.`,
        );
      }
      const machines = await meetTarget(cluster);
      reliesOnMachineApi(cluster);
      await requireWorkingMachineApi(cluster);
      const sets = (await cluster.list(machineSets, inMachineApi)).filter((set) => belongsTo(pool, set));
      await requireAtRest(cluster, sets, machinesOf(sets, machines));
      costs({
        machines: 1,
        disturbs: [`drains and deletes a worker of MachinePool ${pool.metadata.name}, and adds one`],
      });
      return new ScalablePool(hub.cluster, cluster, pool);
    },
  };
}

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
  hub.reliesOn({
    namespace: 'hive',
    labels: 'control-plane=controller-manager',
    about: `${namespace}/${metadata.name}`,
  });
  await requireHiveRunning(hub);
  const [first, ...rest] = (await hub.list(machinePools, { namespace }))
    .filter((pool) => pool.spec.clusterDeploymentRef.name === metadata.name && !pool.metadata.deletionTimestamp)
    .sort((one, other) => Number(other.spec.name === 'worker') - Number(one.spec.name === 'worker'));
  if (!first) throw new NotApplicable(`ClusterDeployment ${nameOf(metadata)} has no MachinePool.`);
  return [first, ...rest];
}

export async function meetTarget(target: Cluster, permissions: Permission[] = []): Promise<Machine[]> {
  await meetMachineApi(target, permissions);
  const machines = await target.list(machineKind, inMachineApi);
  if (!machines.some(isMaster))
    throw new Inconclusive('The managed cluster has no master Machine, without which Hive leaves its pools alone.');
  return machines;
}

/** Sets that are missing, or that differ from their pool, are let through: that is how a broken Hive looks. */
async function requireAtRest(target: Cluster, sets: MachineSet[], machines: Machine[]): Promise<void> {
  const counts = countsOf(sets);
  if (machines.some(isLeaving) || Object.values(counts).some((count) => count !== counts.desired)) {
    const names = listSome(sets.map(({ metadata }) => metadata.name));
    throw new Inconclusive(
      `The machines of ${names} are not at rest: ${describeCounts(counts)}, ${machines.length} in all.`,
    );
  }
  // Any of them may be chosen to go, and a deletion cannot be taken back.
  const blocked = (await blockedEvictions(target)).find(
    ({ node, lasting }) => lasting && machines.some(({ status }) => status?.nodeRef?.name === node),
  );
  if (blocked) throw new Inconclusive(`${blocked.node} cannot be drained. ${blocked.sentence}`);
}
