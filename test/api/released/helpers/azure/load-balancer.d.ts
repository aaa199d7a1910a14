import type { Cluster } from '../cluster/cluster.ts';
import type { NodeWatch } from './node-watch.ts';
export interface Backends {
    namespace: string;
    labels: Record<string, string>;
}
export declare class LoadBalancer {
    private readonly cluster;
    private readonly name;
    private readonly events;
    private readonly nodes;
    private constructor();
    static create(cluster: Cluster, { namespace, labels }: Backends, nodes: NodeWatch): Promise<LoadBalancer>;
    addressed(): Promise<void>;
    delete(): Promise<void>;
}
