import { toDo } from 'reverify';
import type { HubDriver } from 'reverify/domain';
import { findDeployment, kubeconfigOf, whyUnmanaged } from './hub.ts';
import { clusterDeployments, machinePools, type ClusterDeployment, type MachinePool } from './kinds.ts';

declare module 'reverify/domain' {
  interface Hub {
    deployment: ClusterDeployment;
  }
}

export const hub: HubDriver = {
  product: 'Hive',
  recordKind: clusterDeployments.kind,
  recordNamedIn: ({ hive }) => hive.clusterDeployment,
  async find(reader, wanted) {
    const deployment = await findDeployment(reader, wanted);
    const { namespace = '', name } = deployment.metadata;
    return {
      name: { namespace, name },
      clusterId: deployment.spec.clusterMetadata?.clusterID,
      fence: { kind: machinePools, namespace },
      whyUnmanaged: whyUnmanaged(deployment),
      details: { deployment },
      covers: (pool) => (pool as MachinePool).spec.clusterDeploymentRef.name === name,
      async kubeconfig(hub) {
        await hub.requirePermissions(toDo(['get'], clusterDeployments, { namespace }));
        return kubeconfigOf(hub, deployment);
      },
    };
  },
};
