import { type Condition, type KubeObject, type Taint } from '../cluster/kinds.ts';
import type { LabelSelector } from '../cluster/selector.ts';
export type Labels = Record<string, string>;
export interface MachineSpec {
    metadata?: {
        labels?: Labels;
    };
    taints?: Taint[];
    providerID?: string;
    providerSpec?: {
        value?: object;
    };
}
export interface Machine extends KubeObject {
    spec: MachineSpec;
    status?: {
        phase?: string;
        nodeRef?: {
            name: string;
        };
        errorReason?: string;
        errorMessage?: string;
        addresses?: object[];
        providerStatus?: {
            conditions?: Condition[];
        };
    };
}
export interface MachineSet extends KubeObject {
    spec: {
        replicas?: number;
        deletePolicy?: 'Random' | 'Newest' | 'Oldest';
        selector: LabelSelector;
        template: {
            metadata?: {
                labels?: Labels;
            };
            spec: MachineSpec;
        };
    };
    status?: {
        replicas?: number;
        readyReplicas?: number;
        availableReplicas?: number;
        observedGeneration?: number;
        conditions?: Condition[];
    };
}
export declare const machines: import("../cluster/kinds.ts").Kind<Machine>;
export declare const machineSets: import("../cluster/kinds.ts").Kind<MachineSet>;
export declare const inMachineApi: {
    namespace: string;
};
export declare const machineLabels: {
    cluster: string;
    role: string;
    type: string;
    set: string;
};
export declare const machineAnnotation = "machine.openshift.io/machine";
