import { toDo, type Need } from 'reverify';
import { inMachineApi, machineSets, requireSetsEditable } from 'reverify/machine-api';
import { hubOf, meetHive, meetTarget } from './needs.ts';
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
