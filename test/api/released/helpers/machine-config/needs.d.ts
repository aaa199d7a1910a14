import type { Need } from '../scenario/need.ts';
import { Pool } from './pool.ts';
import { RollingPool } from './rolling-pool.ts';
export declare function emptyPool(): Need<Pool>;
export interface Demands {
    cpus?: number;
    clashesWith?: string[];
    canaryOnly?: boolean;
}
export declare function poolToReconfigure(demands?: Demands): Need<RollingPool>;
