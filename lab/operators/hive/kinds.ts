import type { ApiObject, Condition, Kind, Labels, Taint } from '../../api/kinds.ts';

export const group = 'hive.openshift.io';
export const poolLabel = `${group}/machine-pool`;

export interface ClusterDeployment extends ApiObject {
  spec: { installed?: boolean; clusterMetadata?: { clusterID: string; infraID: string } };
  status?: { conditions?: Condition[] };
}

export interface MachinePool extends ApiObject {
  spec: {
    name: string;
    clusterDeploymentRef: { name: string };
    replicas?: number;
    autoscaling?: { minReplicas: number; maxReplicas: number };
    labels?: Labels;
    taints?: Taint[];
  };
  status?: { conditions?: Condition[]; ownedLabels?: string[]; ownedTaints?: Taint[] };
}

export const clusterDeployments: Kind<ClusterDeployment> = { apiVersion: `${group}/v1`, kind: 'ClusterDeployment' };
export const machinePools: Kind<MachinePool> = { apiVersion: `${group}/v1`, kind: 'MachinePool' };
