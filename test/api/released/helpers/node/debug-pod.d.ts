import type { Cluster } from '../cluster/cluster.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
export interface CommandResult {
    exitCode: number;
    output: string;
}
export declare class LostAnswer extends Inconclusive {
}
export declare function debugOnce(cluster: Cluster, { node, script, patienceMs }: {
    node: string;
    script: string;
    patienceMs?: number;
}): Promise<CommandResult>;
