import type { Cluster } from '../cluster/cluster.ts';
import { MachineGroup } from '../machine-api/machine-group.ts';
import { type MachinePool } from './kinds.ts';
import { PoolWatch } from './pool-watch.ts';
export declare function sizesToTry(replicas: number): [number, number];
export declare class ScalablePool {
    private readonly hub;
    private readonly target;
    private readonly pool;
    readonly sizes: [number, number];
    private watching?;
    constructor(hub: Cluster, target: Cluster, pool: MachinePool);
    scaleTo(replicas: number): Promise<PoolResize>;
    private startWatching;
}
export declare class PoolResize {
    private readonly hub;
    private readonly written;
    private readonly watch;
    private readonly group;
    private readonly replicas;
    constructor(hub: Cluster, written: MachinePool, watch: PoolWatch, group: MachineGroup);
    expectDesired(): Promise<void>;
    expectReady(): Promise<void>;
}
