import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from 'reverify';
import { effectsOn, ignoring, type EffectRule, type Settle } from 'reverify/domain';
import { countsOf, inMachineApi, machineSets } from 'reverify/machine-api';
import { machinePools, poolLabel, type MachinePool } from './kinds.ts';
import { belongsTo } from './pool-watch.ts';
import { generationOf, managedBy, poolMachinesGone, poolRemoved, poolResized } from './settling.ts';

/** The least and the most machines. Hive takes an absent count for zero. */
function boundsOf(pool: MachinePool | undefined): [number, number] {
  const { replicas, autoscaling } = pool?.spec ?? {};
  return autoscaling ? [autoscaling.minReplicas, autoscaling.maxReplicas] : [replicas ?? 0, replicas ?? 0];
}

const describeBounds = (bounds: number[]): string => [...new Set(bounds)].join('-');

async function backToSize(pool: MachinePool, hub: Cluster): Promise<Settle> {
  const { namespace = '', name } = pool.metadata;
  const target = await managedBy(hub, namespace, pool.spec.clusterDeploymentRef.name).catch(ignoring(403));
  const sets = (await target?.list(machineSets, inMachineApi).catch(ignoring(403, 404)))?.filter((set) =>
    belongsTo(pool, set),
  );
  // With a generation that no sets have, the wait takes it that Hive has acted.
  const before = sets
    ? { desiredBefore: countsOf(sets).desired, generationBefore: generationOf(sets) }
    : { desiredBefore: boundsOf(pool)[0], generationBefore: -1 };
  return poolResized({ namespace, pool: name, ...before });
}

export const effects: EffectRule[] = [
  // A pool's labels and taints reach only the machines that it makes later, so its size is all that disturbs.
  effectsOn(machinePools, async ({ subject, before, after, ours }, hub) => {
    const [from, to] = [boundsOf(before), boundsOf(after)];
    const resizes = !isDeepStrictEqual(from, to);
    const contained = ours && to[1] === 0;
    if (before && !resizes) return { contained, settles: [] };
    const disturbs = resizes
      ? `takes MachinePool ${subject.name} from ${describeBounds(from)} to ${describeBounds(to)} machines`
      : undefined;
    if (before && !ours) return { disturbs, settles: [await backToSize(before, hub)] };

    const { name: poolName, clusterDeploymentRef } = (after ?? before)?.spec ?? {};
    // The server will refuse such a draft.
    if (!poolName || !clusterDeploymentRef?.name) return { contained, disturbs, settles: [] };
    const where = { namespace: subject.namespace ?? '', deployment: clusterDeploymentRef.name };
    return {
      contained,
      disturbs,
      settles: [poolRemoved({ ...where, poolName }), ...(resizes ? [poolMachinesGone(where)] : [])],
    };
  }),
  // Hive has made it for an empty pool of ours, whose name has the run's id.
  effectsOn(machineSets, ({ before, after }, { runId }) => ({
    contained:
      !!before?.metadata.labels?.[poolLabel]?.includes(runId) &&
      before.spec.replicas === 0 &&
      after?.spec.replicas === 0,
  })),
];
