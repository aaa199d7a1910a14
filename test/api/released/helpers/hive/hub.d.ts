import type { Cluster } from '../cluster/cluster.ts';
import { Api } from '../cluster/connection/api.ts';
import { type KubeObject } from '../cluster/kinds.ts';
import { type ClusterDeployment } from './kinds.ts';
export interface Hub {
    cluster: Cluster;
    deployment: ClusterDeployment;
}
type Secret = KubeObject & {
    data?: Record<string, string>;
};
export declare const secrets: import("../cluster/kinds.ts").Kind<Secret>;
export declare function findDeployment(hub: Api, wanted: {
    name?: string;
    clusterId?: string;
}): Promise<ClusterDeployment>;
export declare function whyUnmanaged(deployment: ClusterDeployment): string | undefined;
export declare function requireHiveRunning(hub: Cluster): Promise<void>;
export declare function connectToManaged(hub: Api, { metadata, spec }: ClusterDeployment): Promise<Api>;
export {};
