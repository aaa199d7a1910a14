import type { Cluster } from '../cluster/cluster.ts';
import type { Hub } from '../hive/hub.ts';
import type { Settings } from '../settings/schema.ts';
export interface Cost {
    reboots: number;
    machines: number;
    disturbs: string[];
}
export interface NeedContext {
    cluster: Cluster;
    hub?: Hub;
    settings: Settings;
    costs: (cost: Partial<Cost>) => void;
}
export interface Need<T> {
    usesHub?: boolean;
    meet(context: NeedContext): Promise<T>;
}
export type Needs = Record<string, Need<unknown>>;
export type Met<N extends Needs> = {
    [Name in keyof N]: Awaited<ReturnType<N[Name]['meet']>>;
} & {
    cluster: Cluster;
};
