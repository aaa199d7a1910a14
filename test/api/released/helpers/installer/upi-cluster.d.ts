import type { Cluster } from '../cluster/cluster.ts';
import { type Machine } from '../machine-api/kinds.ts';
export declare function standingOf(machine: Machine, patienceMs: number): 'well' | 'coming' | 'sick' | 'stranded';
export declare class UpiCluster {
    private readonly cluster;
    private sickMachines;
    constructor(cluster: Cluster);
    expectNoStrandedMachines(): Promise<void>;
    expectInternalApiName(): Promise<void>;
    requireComplete(): Promise<void>;
}
