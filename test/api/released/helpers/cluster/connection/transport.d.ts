import { type IncomingMessage } from 'node:http';
import { type Connection } from './kubeconfig.ts';
export interface Request {
    method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
    path: string;
    body?: object;
}
export declare class Transport {
    private readonly connection;
    private readonly pluginTimeoutMs;
    private readonly client;
    private fromPlugin?;
    private prepared?;
    constructor(connection: Connection, pluginTimeoutMs: number);
    send({ method, path, body }: Request, signal: AbortSignal): Promise<IncomingMessage>;
    forgetCredential(): void;
    private authenticate;
    private currentUser;
}
