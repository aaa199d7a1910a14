import { defineKind, type Condition, type KubeObject, type Taint } from 'reverify';
import type { Labels } from 'reverify/machine-api';

export interface ClusterDeployment extends KubeObject {
  spec: {
    installed?: boolean;
    powerState?: string;
    platform?: Record<string, unknown>;
    clusterMetadata?: { clusterID?: string; infraID?: string; adminKubeconfigSecretRef?: { name: string } };
  };
  status?: { powerState?: string; conditions?: Condition[] };
}

export interface MachinePool extends KubeObject {
  spec: {
    name: string;
    clusterDeploymentRef: { name: string };
    platform: Record<string, unknown>;
    replicas?: number;
    autoscaling?: { minReplicas: number; maxReplicas: number };
    labels?: Labels;
    taints?: Taint[];
  };
  status?: {
    conditions?: Condition[];
    machineSets?: { name: string }[];
    ownedLabels?: string[];
    ownedTaints?: object[];
  };
}

export const clusterDeployments = defineKind<ClusterDeployment>('hive.openshift.io/v1', 'ClusterDeployment');
export const machinePools = defineKind<MachinePool>('hive.openshift.io/v1', 'MachinePool');

/** On a MachineSet: the `spec.name` of its pool. */
export const poolLabel = 'hive.openshift.io/machine-pool';
