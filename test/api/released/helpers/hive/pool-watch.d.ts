import type { Cluster } from '../cluster/cluster.ts';
import type { Watched } from '../cluster/observe/wait.ts';
import type { MachineSet } from '../machine-api/kinds.ts';
import { type MachinePool } from './kinds.ts';
export declare function belongsTo({ spec, status }: MachinePool, { metadata }: MachineSet): boolean;
export declare function complaintsOf(pool: MachinePool | undefined): string[];
export declare class PoolWatch {
    private readonly name;
    private readonly pools;
    private readonly deployments;
    private constructor();
    static of(hub: Cluster, { metadata, spec }: MachinePool): Promise<PoolWatch>;
    get views(): Watched[];
    get pool(): MachinePool | undefined;
    catchUp(): Promise<void>;
    requireManaged(): MachinePool;
    requireAsWritten(written: MachinePool): MachinePool;
}
