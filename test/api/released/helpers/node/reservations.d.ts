import type { Node } from '../cluster/kinds.ts';
import type { KubeletSettings } from './kubelet-conf.ts';
export declare function reservableCpus(nodes: Node[], preferred: string): number[];
export declare function cpuCount(node: Node): number;
export declare function withheld({ status }: Node, resource: 'cpu' | 'memory'): number;
export declare function largerMemoryReservation(nodes: Node[]): string;
export declare function expectSystemReservedMemory(node: Node, conf: KubeletSettings, expected: string): void;
