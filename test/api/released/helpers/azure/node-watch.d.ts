import type { Cluster } from '../cluster/cluster.ts';
export declare class NodeWatch {
    private readonly view;
    private readonly watched;
    private readonly startMs;
    private constructor();
    static start(cluster: Cluster, names: string[]): Promise<NodeWatch>;
    through<T>(work: Promise<T>): Promise<T>;
    stayedUp(): Promise<void>;
    private record;
    private disturbed;
    private judge;
    private report;
}
