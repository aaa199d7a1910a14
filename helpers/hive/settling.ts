import { z } from 'zod';
import { defineSettle, done, pending, waitFor, watchFor, type Cluster } from 'reverify';
import { clusterBehind, currentScope, listSome } from 'reverify/domain';
import {
  countsOf,
  inMachineApi,
  lookForRest,
  MachineGroup,
  machineSets,
  waitForOrphansToGo,
  type MachineSet,
} from 'reverify/machine-api';
import { kubeconfigOf } from './hub.ts';
import { clusterDeployments, machinePools, poolLabel } from './kinds.ts';
import { belongsTo, complaintsOf, PoolWatch } from './pool-watch.ts';

/** Undefined where the deployment has no cluster yet, or is going with it. */
export async function managedBy(hub: Cluster, namespace: string, name: string): Promise<Cluster | undefined> {
  const deployment = await hub.find(clusterDeployments, { namespace, name });
  if (!deployment?.spec.clusterMetadata || deployment.metadata.deletionTimestamp) return undefined;
  return clusterBehind(hub, name, await kubeconfigOf(hub, deployment));
}

/** Rises whenever the spec of any of the sets is written. */
export function generationOf(sets: MachineSet[]): number {
  return sets.reduce((sum, { metadata }) => sum + (metadata.generation ?? 0), 0);
}

/** After a pool's replicas are put back: so are the machines on the target, unless Hive never touched them. */
export const poolResized = defineSettle(
  'hive-pool-resized',
  { namespace: z.string(), pool: z.string(), desiredBefore: z.int(), generationBefore: z.int() },
  async (hub, { namespace, pool: name, desiredBefore, generationBefore }) => {
    const pool = await hub.find(machinePools, { namespace, name });
    const target = pool && (await managedBy(hub, namespace, pool.spec.clusterDeploymentRef.name));
    if (!pool || !target) return;
    const watch = await PoolWatch.of(hub, pool);
    const group = await MachineGroup.watch(target, `Pool ${pool.spec.name}, put back`, (set) => belongsTo(pool, set));

    if (generationOf(group.sets) === generationBefore) {
      // Hive may be about to act on the edit that was just undone, and a pool does not say which spec Hive has seen.
      await watchFor({
        what: `whether Hive still acts on MachinePool ${name}`,
        over: [group.views.sets],
        durationMs: currentScope().settings.deadlines.stall,
        inspect: () => `${countsOf(group.sets).desired} desired`,
      });
      if (generationOf(group.sets) === generationBefore) return;
    }
    await group.waitFor({
      who: 'Hive',
      to: `bring the MachineSets back to the size of MachinePool ${name}`,
      deadline: 'hiveSync',
      blame: 'cluster',
      alsoOver: watch.views,
      until: () => {
        const { desired } = countsOf(group.sets);
        const spec = watch.pool?.spec;
        if (!spec || spec.autoscaling || [desiredBefore, spec.replicas ?? 0].includes(desired)) return done();
        watch.requireManaged();
        return pending(`they ask for ${desired} machines, and the pool for ${spec.replicas ?? 0}`);
      },
      explain: () => complaintsOf(watch.pool),
    });
    await group.waitFor({
      who: `the machines of MachinePool ${name}`,
      to: 'be Ready again',
      deadline: 'machine',
      blame: 'cluster',
      until: () => lookForRest(group),
    });
  },
);

/** After a pool is deleted: its MachineSets have gone from the target. */
export const poolRemoved = defineSettle(
  'hive-pool-removed',
  { namespace: z.string(), deployment: z.string(), poolName: z.string() },
  async (hub, { namespace, deployment, poolName }) => {
    const target = await managedBy(hub, namespace, deployment);
    if (!target) return;
    using sets = await target.view(machineSets, { ...inMachineApi, labels: `${poolLabel}=${poolName}` });
    await waitFor({
      who: 'Hive',
      to: `delete the MachineSets of pool ${poolName}`,
      deadline: 'hiveSync',
      blame: 'cluster',
      over: [sets],
      until: () =>
        sets.items.length === 0 ? done() : pending(`${listSome(sets.items.map(({ metadata }) => metadata.name))} left`),
    });
  },
);

/** After that, for a pool that had machines. Nothing on a Machine names its pool. */
export const poolMachinesGone = defineSettle(
  'hive-pool-machines-gone',
  { namespace: z.string(), deployment: z.string() },
  async (hub, { namespace, deployment }) => {
    const target = await managedBy(hub, namespace, deployment);
    if (target) await waitForOrphansToGo(target);
  },
);
