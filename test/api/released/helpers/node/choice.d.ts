import type { Cluster } from '../cluster/cluster.ts';
import { type Node } from '../cluster/kinds.ts';
export declare const toChooseNode: import("../cluster/permissions.ts").Permission[];
interface Choice {
    objection?: (node: Node) => string | undefined | Promise<string | undefined>;
    advice?: string;
}
export declare function nodeToDisturb(cluster: Cluster, { objection, advice }?: Choice): Promise<Node>;
export {};
