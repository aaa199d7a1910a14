import type { Pod } from '../cluster/kinds.ts';
import type { MaintenanceStatus, NodeMaintenance } from './kinds.ts';
interface Moment {
    notBeforeMs: number;
    atMs: number;
}
interface Sighting<T> extends Moment {
    object: T;
    deleted: boolean;
}
export interface Report extends Moment {
    status: MaintenanceStatus;
}
export declare class DrainLog {
    readonly name: string;
    readonly reports: Report[];
    readonly departures: {
        pod: string;
        atMs: number;
    }[];
    readonly interferences: {
        sentence: string;
        atMs: number;
    }[];
    readonly podsAtStart: number;
    private readonly staying;
    private readonly evictions;
    private asCreated?;
    constructor(name: string, podsOnNode: Pod[]);
    get podsStaying(): string[];
    get opening(): Report | undefined;
    evictedAtMs(pod: string): number | undefined;
    leftAtMs(pod: string): number | undefined;
    sawPod({ object: { metadata }, deleted, atMs }: Sighting<Pod>): void;
    sawMaintenance({ object: { metadata, spec, status }, deleted, notBeforeMs, atMs }: Sighting<NodeMaintenance>): void;
}
export declare function describeRival({ metadata, spec }: Pick<NodeMaintenance, 'metadata' | 'spec'>): string;
export {};
