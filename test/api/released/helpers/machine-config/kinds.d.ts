import { type Condition, type KubeObject } from '../cluster/kinds.ts';
import type { LabelSelector } from '../cluster/selector.ts';
import type { KubeletSettings } from '../node/kubelet-conf.ts';
interface Configuration {
    name?: string;
    source?: {
        name: string;
    }[];
}
export interface MachineConfigPool extends KubeObject {
    spec: {
        configuration?: Configuration;
        machineConfigSelector?: LabelSelector;
        nodeSelector?: LabelSelector;
        maxUnavailable?: number | string;
        paused?: boolean;
    };
    status?: {
        observedGeneration?: number;
        configuration?: Configuration;
        machineCount?: number;
        updatedMachineCount?: number;
        readyMachineCount?: number;
        unavailableMachineCount?: number;
        degradedMachineCount?: number;
        conditions?: Condition[];
    };
}
export interface KubeletConfig extends KubeObject {
    spec: {
        machineConfigPoolSelector?: LabelSelector;
        kubeletConfig?: KubeletSettings;
        autoSizingReserved?: boolean;
    };
    status?: {
        conditions?: (Condition & {
            lastTransitionTime?: string;
        })[];
    };
}
export interface MachineConfig extends KubeObject {
    spec: {
        config?: {
            storage?: {
                files?: {
                    path: string;
                    contents?: {
                        source?: string;
                        compression?: string;
                    };
                }[];
            };
        };
    };
}
export interface PerformanceProfile extends KubeObject {
    spec: {
        nodeSelector?: Record<string, string>;
    };
}
export declare const group = "machineconfiguration.openshift.io";
export declare const machineConfigPools: import("../cluster/kinds.ts").Kind<MachineConfigPool>;
export declare const kubeletConfigs: import("../cluster/kinds.ts").Kind<KubeletConfig>;
export declare const machineConfigs: import("../cluster/kinds.ts").Kind<MachineConfig>;
export declare const performanceProfiles: import("../cluster/kinds.ts").Kind<PerformanceProfile>;
export declare function sourcesOf(pool: MachineConfigPool | undefined): string[];
export {};
