import type { Cluster } from '../cluster/cluster.ts';
import type { Workloads } from '../node/workload.ts';
import type { Need } from '../scenario/need.ts';
import { LoadBalancer, type Backends } from './load-balancer.ts';
import { NodeWatch } from './node-watch.ts';
export declare function scaleSetNodes(): Need<ScaleSets>;
export declare class ScaleSets {
    private readonly cluster;
    private readonly watched;
    private readonly hosts;
    constructor(cluster: Cluster, watched: string[], hosts: string[]);
    startBackends(pods: Workloads): Promise<Backends>;
    watchNodes(): Promise<NodeWatch>;
    createLoadBalancer(backends: Backends, nodes: NodeWatch): Promise<LoadBalancer>;
}
