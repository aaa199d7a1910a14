import type { Cluster } from '../cluster.ts';
import type { Kind, KubeObject, Metadata, Name } from '../kinds.ts';
import { type Json, type Settle } from './undo-step.ts';
export type Draft = {
    metadata: Pick<Metadata, 'name' | 'namespace' | 'labels' | 'annotations'>;
} & Record<string, unknown>;
export interface ChangeOptions {
    settle?: Settle;
}
export declare function undoMark(): number;
export declare class Changes {
    private readonly cluster;
    constructor(cluster: Cluster);
    create<T extends KubeObject>(kind: Kind<T>, draft: Draft, { settle }?: ChangeOptions): Promise<T>;
    delete(kind: Kind, name: Name): Promise<void>;
    set<T extends KubeObject>(kind: Kind<T>, name: Name, path: string[], value: Json, { settle }?: ChangeOptions): Promise<T>;
    label<T extends KubeObject>(kind: Kind<T>, name: Name, key: string, value: string | null, options?: ChangeOptions): Promise<T>;
    annotate<T extends KubeObject>(kind: Kind<T>, name: Name, key: string, value: string | null, options?: ChangeOptions): Promise<T>;
    add<T extends KubeObject>(kind: Kind<T>, name: Name, path: string[], item: Json, { settle }?: ChangeOptions): Promise<T>;
    private locate;
    private rewrite;
    private prepare;
}
