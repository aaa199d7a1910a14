import type { Cluster } from './cluster.ts';
type Level = 'privileged' | 'restricted';
export declare const toUseNamespaces: import("./permissions.ts").Permission[];
export declare function ownNamespace(cluster: Cluster, level: Level): Promise<string>;
export {};
