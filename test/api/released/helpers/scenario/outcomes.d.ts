import type { Status } from './result.ts';
export declare class Regression extends Error {
}
export declare class Inconclusive extends Error {
}
export declare class NotApplicable extends Error {
}
export declare class UsageError extends Error {
}
export declare function statusOf(error: unknown): Exclude<Status, 'passed'>;
export declare function messageOf(error: unknown): string;
export declare function withDetails(headline: string, details: string[]): string;
export declare function listSome(names: string[], most?: number): string;
