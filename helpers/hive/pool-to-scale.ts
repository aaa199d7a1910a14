import { claim, Inconclusive, NotApplicable, wholeCluster, type Cluster, type Need } from 'reverify';
import { listSome, nameOf } from 'reverify/domain';
import {
  countsOf,
  describeCounts,
  inMachineApi,
  isLeaving,
  machineSets,
  machinesOf,
  reliesOnMachineApi,
  requireSetsEditable,
  requireWorkingMachineApi,
  type Machine,
  type MachineSet,
} from 'reverify/machine-api';
import { blockedEvictions } from 'reverify/node';
import { hubOf, meetHive, meetTarget } from './needs.ts';
import { belongsTo, whyNotSynced } from './pool-watch.ts';
import { ScalablePool } from './scalable-pool.ts';

/** A pool of the managed cluster that has a fixed size. The platform is spelled as in a ClusterDeployment. */
export function poolToScale(platform: string): Need<ScalablePool> {
  return {
    usesHub: true,
    outline: { machines: 1 },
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
      // Any of its nodes may be the one that goes.
      claim(wholeCluster);
      const machines = await meetTarget(cluster);
      // Hive writes with the same kubeconfig.
      await requireSetsEditable(cluster);
      reliesOnMachineApi(cluster);
      await requireWorkingMachineApi(cluster);
      const sets = (await cluster.list(machineSets, inMachineApi)).filter((set) => belongsTo(pool, set));
      // Other reasons may be about an earlier spec, and pass with the next.
      const unsynced = whyNotSynced(pool);
      if (sets.length === 0 && unsynced) throw new Inconclusive(unsynced);
      await requireAtRest(cluster, sets, machinesOf(sets, machines));
      costs({
        machines: 1,
        disturbs: [`drains and deletes a worker of MachinePool ${pool.metadata.name}, and adds one`],
      });
      return new ScalablePool(hub.cluster, cluster, pool);
    },
  };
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
