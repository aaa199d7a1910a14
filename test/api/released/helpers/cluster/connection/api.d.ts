import type { IncomingMessage } from 'node:http';
import { Inconclusive } from '../../scenario/outcomes.ts';
import type { Settings } from '../../settings/schema.ts';
import type { Connection } from './kubeconfig.ts';
import { Outages } from './outages.ts';
import { type Request } from './transport.ts';
export declare class ApiError extends Inconclusive {
    readonly status: number;
    readonly retryAfterMs: number;
    constructor(status: number, message: string, retryAfterMs?: number);
}
export declare function hasStatus(error: unknown, ...statuses: number[]): error is ApiError;
export declare function ignoring(...statuses: number[]): (error: unknown) => undefined;
export declare function backoffMs(failures: number): number;
export declare class Api {
    readonly connection: Connection;
    readonly deadlines: Settings['deadlines'];
    readonly outages: Outages;
    private readonly transport;
    constructor(connection: Connection, deadlines: Settings['deadlines']);
    json<T>(request: Request): Promise<T>;
    text(path: string): Promise<string>;
    once(path: string): Promise<string>;
    stream(path: string, signal: AbortSignal): Promise<IncomingMessage>;
    private withRetries;
    private mayPass;
    private patienceMs;
    private attempt;
    private unreachable;
}
