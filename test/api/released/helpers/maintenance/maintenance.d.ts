import type { Cluster } from '../cluster/cluster.ts';
import { type Cast } from './first-refresh.ts';
import type { Generation } from './kinds.ts';
export declare class Maintenance {
    private readonly cluster;
    private readonly generation;
    private readonly node;
    private readonly maintenances;
    private readonly pods;
    private readonly operatorLives;
    private readonly log;
    private readonly settings;
    private readonly limitMs;
    private readonly relistEveryMs;
    private readonly who;
    private constructor();
    static start(cluster: Cluster, generation: Generation, node: string): Promise<Maintenance>;
    firstRefresh({ early, holder }: Cast): Promise<void>;
    observeLaterRefreshes(): Promise<void>;
    succeeded(): Promise<void>;
    end(): Promise<void>;
    private opening;
    private status;
    private requireAlone;
    private reportingOnError;
    private report;
}
