import type { Cluster } from '../cluster/cluster.ts';
import { type Node } from '../cluster/kinds.ts';
import type { View } from '../cluster/observe/view.ts';
import { type Look, type Wait, type Watched } from '../cluster/observe/wait.ts';
import { type Machine, type MachineSet } from './kinds.ts';
export declare const toSeeMachines: import("../cluster/permissions.ts").Permission[];
type GroupWait<T> = Omit<Wait<T>, 'over'> & {
    alsoOver?: Watched[];
};
export declare class MachineGroup {
    private readonly cluster;
    private readonly title;
    private readonly includes;
    readonly views: {
        sets: View<MachineSet>;
        machines: View<Machine>;
        nodes: View<Node>;
    };
    failed?: Machine;
    private readonly nodesSeen;
    private readonly stagesSeen;
    private readonly drawing;
    private constructor();
    static watch(cluster: Cluster, title: string, includes: (set: MachineSet) => boolean): Promise<MachineGroup>;
    get sets(): MachineSet[];
    get machines(): Machine[];
    get nodes(): Node[];
    mark(label: string): void;
    waitFor<T>({ alsoOver, ...wait }: GroupWait<T>): Promise<T>;
    lookForSize(replicas: number): Look<void>;
    reaches(replicas: number, guard?: {
        over: Watched[];
        inspect: () => void;
    }): Promise<void>;
    requireNoFailure(): void;
    private size;
    private record;
}
export declare function whyNotDrained(cluster: Cluster, machines: Machine[]): Promise<string[]>;
export {};
