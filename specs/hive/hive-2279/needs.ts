import type { Need } from '../../../helpers/cluster/need.ts';
import { toDo } from '../../../helpers/cluster/permissions.ts';
import { hubOf, meetHive, meetTarget } from '../../../helpers/hive/needs.ts';
import { inMachineApi, machineSets } from '../../../helpers/machine-api/kinds.ts';
import { requireSetsEditable } from '../../../helpers/machine-api/needs.ts';
import { NewPool } from './empty-pool.ts';

/** A new pool without replicas, on the platform settings of one that the cluster has. */
export function emptyMachinePool(): Need<NewPool> {
  return {
    usesHub: true,
    async meet(context) {
      const hub = hubOf(context);
      const [model] = await meetHive(hub, ['create', 'patch', 'delete']);
      await meetTarget(context.cluster, toDo(['patch'], machineSets, inMachineApi));
      await requireSetsEditable(context.cluster);
      return new NewPool(hub, context.cluster, model.spec.platform);
    },
  };
}
