import { type Kind, type KubeObject, type Node } from '../cluster/kinds.ts';
export interface MaintenanceStatus {
    phase?: string;
    pendingPods?: string[];
    evictionPods?: number;
    lastError?: string;
    lastUpdate?: string;
}
export interface NodeMaintenance extends KubeObject {
    spec: {
        nodeName: string;
        reason?: string;
    };
    status?: MaintenanceStatus;
}
export interface Generation {
    kind: Kind<NodeMaintenance>;
    drainTaint: string;
    podLabels: string;
    container: string;
}
export declare const generations: Generation[];
export declare function hasTaint(node: Node | undefined, key: string): boolean;
