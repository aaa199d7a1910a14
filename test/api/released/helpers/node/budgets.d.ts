import type { Cluster } from '../cluster/cluster.ts';
import { type Budget, type Kind } from '../cluster/kinds.ts';
export declare const toSeeBudgets: import("../cluster/permissions.ts").Permission[];
export declare function budgetKind(cluster: Cluster): Promise<Kind<Budget>>;
export interface BlockedEviction {
    node: string;
    lasting: boolean;
    sentence: string;
}
export declare function blockedEvictions(cluster: Cluster): Promise<BlockedEviction[]>;
