import type { DrainLog, Report } from './drain-log.ts';
export interface Cast {
    early: string;
    holder: string;
}
type Judgement = {
    verdict: 'awaited' | 'stale';
    state: string;
} | {
    verdict: 'timely';
    afterMs: number;
};
interface Terms extends Cast {
    opening: Report;
    limitMs: number;
    completeToMs: number;
}
export declare function judgeFirstRefresh(log: DrainLog, terms: Terms): Judgement;
export {};
