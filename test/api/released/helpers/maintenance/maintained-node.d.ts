import type { Cluster } from '../cluster/cluster.ts';
import { type Taint } from '../cluster/kinds.ts';
import { type Generation } from './kinds.ts';
import { Maintenance } from './maintenance.ts';
export declare class MaintainedNode {
    private readonly cluster;
    private readonly generation;
    readonly name: string;
    readonly drainTaint: Taint;
    constructor(cluster: Cluster, generation: Generation, name: string);
    startMaintenance(): Promise<Maintenance>;
    addPrivateTaint(): Promise<Taint>;
    expectTaint(taint: Taint): Promise<void>;
    expectNoTaint(taint: Taint): Promise<void>;
    cordoned(): Promise<void>;
    schedulable(): Promise<void>;
    private compareTaints;
}
