import type { Cluster } from '../cluster/cluster.ts';
import type { Need } from '../scenario/need.ts';
import { type CommandResult } from './debug-pod.ts';
export interface CommandOptions {
    repeatable?: boolean;
}
export declare function nodeAccess(): Need<void>;
export declare function runOnNode(cluster: Cluster, node: string, script: string, { repeatable }?: CommandOptions): Promise<CommandResult>;
