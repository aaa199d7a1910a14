import { type Condition, type KubeObject, type Taint } from '../cluster/kinds.ts';
import type { Labels } from '../machine-api/kinds.ts';
export interface ClusterDeployment extends KubeObject {
    spec: {
        installed?: boolean;
        powerState?: string;
        platform?: Record<string, unknown>;
        clusterMetadata?: {
            clusterID?: string;
            infraID?: string;
            adminKubeconfigSecretRef?: {
                name: string;
            };
        };
    };
    status?: {
        powerState?: string;
        conditions?: Condition[];
    };
}
export interface MachinePool extends KubeObject {
    spec: {
        name: string;
        clusterDeploymentRef: {
            name: string;
        };
        platform: Record<string, unknown>;
        replicas?: number;
        autoscaling?: {
            minReplicas: number;
            maxReplicas: number;
        };
        labels?: Labels;
        taints?: Taint[];
    };
    status?: {
        conditions?: Condition[];
        machineSets?: {
            name: string;
        }[];
        ownedLabels?: string[];
        ownedTaints?: object[];
    };
}
export declare const clusterDeployments: import("../cluster/kinds.ts").Kind<ClusterDeployment>;
export declare const machinePools: import("../cluster/kinds.ts").Kind<MachinePool>;
export declare const poolLabel = "hive.openshift.io/machine-pool";
