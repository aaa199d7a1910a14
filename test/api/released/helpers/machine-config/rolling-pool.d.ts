import type { Cluster } from '../cluster/cluster.ts';
import { type Node } from '../cluster/kinds.ts';
import { ClusterNode } from '../node/cluster-node.ts';
import type { KubeletConfig } from './kinds.ts';
import { Pool, type AppliedConfig } from './pool.ts';
export declare class RollingPool extends Pool {
    readonly affectedNodes: Node[];
    constructor(cluster: Cluster, name: string, terms: {
        isNew: boolean;
        owner?: KubeletConfig;
    }, affectedNodes: Node[]);
    rolledOut({ name: config, machineConfig }: AppliedConfig): Promise<ClusterNode[]>;
}
