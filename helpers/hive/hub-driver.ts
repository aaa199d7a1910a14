import { defineHubDriver } from '../../core/cluster/hub.ts';
import { toDo } from '../../core/cluster/permissions.ts';
import { connectToManaged, findDeployment, whyUnmanaged } from './hub.ts';
import { clusterDeployments, machinePools, type ClusterDeployment, type MachinePool } from './kinds.ts';

declare module '../../core/cluster/hub.ts' {
  interface Hub {
    deployment: ClusterDeployment;
  }
}

defineHubDriver({
  product: 'Hive',
  recordKind: clusterDeployments.kind,
  recordNamedIn: ({ hive }) => hive.clusterDeployment,
  async find(api, wanted) {
    const deployment = await findDeployment(api, wanted);
    const { namespace = '', name } = deployment.metadata;
    return {
      name: { namespace, name },
      clusterId: deployment.spec.clusterMetadata?.clusterID,
      fence: { kind: machinePools, namespace },
      whyUnmanaged: whyUnmanaged(deployment),
      details: { deployment },
      covers: (pool) => (pool as MachinePool).spec.clusterDeploymentRef.name === name,
      async connect(hub) {
        await hub.requirePermissions(toDo(['get'], clusterDeployments, { namespace }));
        return connectToManaged(hub.api, deployment);
      },
    };
  },
});
