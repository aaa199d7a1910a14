import type { Met, Needs } from './need.ts';
import type { BugInfo } from './result.ts';
export interface BugOptions extends Omit<BugInfo, 'id'> {
    fixedIn?: string;
}
export interface CheckOptions<N extends Needs> {
    needs?: N;
    disrupts?: string;
    optIn?: boolean;
    caughtBy?: string;
}
export interface Check extends CheckOptions<Needs> {
    bug: Bug;
    title: string;
    body: (met: Met<Needs>) => Promise<void>;
}
export interface Bug extends BugOptions {
    id: string;
    checks: Check[];
}
export declare function bug(writtenId: string, options: BugOptions, declareChecks: () => void): void;
export declare function check<N extends Needs>(title: string, options: CheckOptions<N>, body: (met: Met<N>) => Promise<void>): void;
export declare function declaredBugs(): Bug[];
