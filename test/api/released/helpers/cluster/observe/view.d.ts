import { type Api } from '../connection/api.ts';
import { type Kind, type KubeObject, type Name, type Query } from '../kinds.ts';
export interface Change<T> {
    object: T;
    deleted: boolean;
    atMs: number;
    late: boolean;
}
export declare class View<T extends KubeObject = KubeObject> implements Disposable {
    readonly api: Api;
    readonly kind: Kind<T>;
    readonly query: Query;
    readonly command: string;
    failure?: Error;
    listedAtMs: number;
    private objects;
    private readonly listeners;
    private readonly disposal;
    private readonly ended;
    private watching?;
    constructor(api: Api, kind: Kind<T>, query: Query, command: string);
    get items(): T[];
    get(name: string | Name): T | undefined;
    onChange(listener: (change: Change<T>) => void): Disposable;
    onNews(listener: (change?: Change<T>) => void): Disposable;
    sync(): Promise<void>;
    [Symbol.dispose](): void;
    private list;
    private follow;
    private watch;
    private events;
    private tell;
}
