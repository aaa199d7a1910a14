import type { ClusterInfo } from '../scenario/result.ts';
import { type Api } from './connection/api.ts';
import { type Condition, type KubeObject, type Node } from './kinds.ts';
export interface ClusterVersion extends KubeObject {
    spec: {
        clusterID?: string;
    };
    status?: {
        desired?: {
            version?: string;
        };
        history?: {
            state: string;
            version: string;
        }[];
        conditions?: Condition[];
    };
}
export interface Infrastructure extends KubeObject {
    status?: {
        platform?: string;
        platformStatus?: {
            type?: string;
            aws?: {
                region?: string;
            };
        };
        infrastructureName?: string;
        apiServerInternalURI?: string;
        controlPlaneTopology?: string;
        cpuPartitioning?: string;
    };
}
export declare const clusterVersions: import("./kinds.ts").Kind<ClusterVersion>;
export declare const infrastructures: import("./kinds.ts").Kind<Infrastructure>;
export interface Identity extends ClusterInfo {
    clusterId?: string;
    release?: string;
    topology: 'highly available' | 'compact' | 'single-node' | 'hosted';
}
export declare function hasRole({ metadata }: Node, role: string): boolean;
export declare function isControlPlane(node: Node): boolean;
export declare function identify(api: Api): Promise<Identity>;
export declare function isOlderThan({ release }: Pick<Identity, 'release'>, other: string): boolean;
