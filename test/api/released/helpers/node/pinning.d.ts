import type { ClusterNode } from './cluster-node.ts';
import type { Workloads } from './workload.ts';
export declare function expectPinnedOutside(reserved: number[], node: ClusterNode, workloads: Workloads): Promise<void>;
