import type { Need } from '../scenario/need.ts';
import { NewPool } from './empty-pool.ts';
import { ScalablePool } from './scalable-pool.ts';
export declare function poolToScale(platform: string): Need<ScalablePool>;
export declare function emptyMachinePool(): Need<NewPool>;
