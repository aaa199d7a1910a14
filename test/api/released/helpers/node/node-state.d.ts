import { type Node, type Pod } from '../cluster/kinds.ts';
export declare function isReady(node: Node | undefined): boolean;
export declare function isWindows({ metadata: { labels } }: Node): boolean;
export declare function unavailability(node: Node): string | undefined;
export declare function hasEnded(pod: Pod): boolean;
export declare function isDrained({ metadata }: Pod): boolean;
