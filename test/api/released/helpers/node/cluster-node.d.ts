import type { Cluster } from '../cluster/cluster.ts';
import { type Node } from '../cluster/kinds.ts';
import type { CommandResult } from './debug-pod.ts';
import { type CommandOptions } from './debug.ts';
import { type KubeletSettings } from './kubelet-conf.ts';
import { type KubeletStart } from './kubelet-journal.ts';
export declare class ClusterNode {
    private readonly cluster;
    readonly name: string;
    constructor(cluster: Cluster, name: string);
    run(script: string, options?: CommandOptions): Promise<CommandResult>;
    inspectKubelet(fields?: string[]): Promise<{
        conf: KubeletSettings;
        journal: KubeletStart;
    }>;
    read(): Promise<Node>;
}
