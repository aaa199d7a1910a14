import type { Cluster } from '../cluster/cluster.ts';
import type { View } from '../cluster/observe/view.ts';
import { type MachineSet } from '../machine-api/kinds.ts';
import type { Hub } from './hub.ts';
import { type MachinePool } from './kinds.ts';
import { PoolWatch } from './pool-watch.ts';
export declare class NewPool {
    private readonly hub;
    private readonly target;
    private readonly platform;
    constructor(hub: Hub, target: Cluster, platform: MachinePool['spec']['platform']);
    create(key: string): Promise<EmptyPool>;
}
export declare class EmptyPool {
    private readonly hub;
    private readonly target;
    private written;
    private readonly watch;
    private readonly sets;
    constructor(hub: Cluster, target: Cluster, written: MachinePool, watch: PoolWatch, sets: View<MachineSet>);
    created(key: string): Promise<void>;
    addOnTarget(key: string): Promise<void>;
    replaceEntries(key: string): Promise<void>;
    removeEntries(): Promise<void>;
    expectEntries(...keys: string[]): void;
    private write;
    private synced;
}
