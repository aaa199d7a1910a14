import type { Cluster } from '../cluster/cluster.ts';
import { type Pod } from '../cluster/kinds.ts';
import type { Need } from '../scenario/need.ts';
export interface PodPlan {
    name: string;
    node: string;
    labels?: Record<string, string>;
    command?: string[];
    resources?: {
        cpu: string;
        memory: string;
    };
}
export declare function workloads(): Need<Workloads>;
export declare class Workloads {
    private readonly cluster;
    private readonly image;
    constructor(cluster: Cluster, image: string);
    namespace(): Promise<string>;
    start(plan: PodPlan): Promise<Pod>;
    runToEnd(plan: PodPlan): Promise<{
        output: string;
    } | {
        refusal: string;
    }>;
    private launch;
}
