import type { Cluster } from '../cluster/cluster.ts';
import type { MachineTemplate } from './drafts.ts';
import type { MachineSet } from './kinds.ts';
import { MachineGroup } from './machine-group.ts';
export declare class NewMachineSet {
    private readonly cluster;
    private readonly template;
    constructor(cluster: Cluster, template: MachineTemplate);
    create({ deletePolicy }?: Pick<MachineSet['spec'], 'deletePolicy'>): Promise<OwnMachineSet>;
}
export declare class OwnMachineSet {
    private readonly cluster;
    readonly name: string;
    private readonly group;
    constructor(cluster: Cluster, name: string, group: MachineGroup);
    expectReadyWorker(): Promise<void>;
    addYoungerMachine(): Promise<{
        older: string;
        younger: string;
    }>;
    annotate(machine: string, key: string, value: string): Promise<void>;
    scaleTo(replicas: number): Promise<void>;
    chosenToGo(...among: string[]): Promise<string[]>;
    remove(): Promise<void>;
    private firstInstance;
    private judgeFailure;
}
