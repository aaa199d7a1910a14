import type { DeadlineName } from '../../settings/schema.ts';
import type { View } from './view.ts';
export type Watched = Pick<View, 'api' | 'kind' | 'query' | 'command' | 'items' | 'failure' | 'listedAtMs' | 'sync'> & {
    onNews(listener: () => void): Disposable;
};
export type Look<T> = {
    done: true;
    value: T;
} | {
    done: false;
    state: string;
    milestone: number;
};
export declare function done<T = void>(value?: T): Look<T>;
export declare function pending(state: string, milestone?: number): Look<never>;
type Blame = 'product' | 'cluster';
export interface WaitTerms {
    who: string;
    to: string;
    deadline: DeadlineName;
    blame: Blame | (() => Blame);
    timedFromMs?: number;
    relistEveryMs?: number;
    explain?: () => string[] | Promise<string[]>;
}
export interface Wait<T> extends WaitTerms {
    over: Watched[];
    until: () => Look<T>;
    alsoOn?: Promise<unknown>;
}
export declare function waitFor<T>(wait: Wait<T>): Promise<T>;
export declare function watchFor(watch: {
    what: string;
    over: Watched[];
    durationMs: number;
    inspect: () => string;
}): Promise<void>;
export {};
