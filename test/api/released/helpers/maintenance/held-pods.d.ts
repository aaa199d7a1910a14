import type { Workloads } from '../node/workload.ts';
import type { Need } from '../scenario/need.ts';
import type { Cast } from './first-refresh.ts';
export interface HeldPods extends Cast {
    release(): Promise<void>;
}
export interface DrainWorkload {
    startOn(node: {
        name: string;
    }, pods: Workloads): Promise<HeldPods>;
}
export declare function drainWorkload(): Need<DrainWorkload>;
