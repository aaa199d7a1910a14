import { isDeepStrictEqual } from 'node:util';
import type { Pod } from 'reverify';
import { isDrained } from 'reverify/node';
import type { MaintenanceStatus, NodeMaintenance } from './kinds.ts';
import { describeRival } from './operator.ts';

/** Something happened between these two times. They are far apart when a watch was away. */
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

/** What the operator reported during one maintenance, and what really happened. It reads no clock and no cluster. */
export class DrainLog {
  readonly reports: Report[] = [];
  readonly departures: { pod: string; atMs: number }[] = [];
  /** What others did that changes the operator's pace. */
  readonly interferences: { sentence: string; atMs: number }[] = [];
  readonly podsAtStart: number;
  private readonly staying: Map<string | undefined, string>;
  private readonly evictions = new Map<string, number>();
  private asCreated?: unknown;

  constructor(
    readonly name: string,
    podsOnNode: Pod[],
  ) {
    this.staying = new Map(podsOnNode.filter(isDrained).map(({ metadata }) => [metadata.uid, metadata.name]));
    this.podsAtStart = this.staying.size;
  }

  /** The first status that lists pods. The clock starts here. */
  get opening(): Report | undefined {
    return this.reports.find(({ status }) => status.pendingPods?.length);
  }

  statusAt(timeMs: number): MaintenanceStatus {
    return this.reports.findLast(({ atMs }) => atMs <= timeMs)?.status ?? {};
  }

  evictedAtMs(pod: string): number | undefined {
    return this.evictions.get(pod);
  }

  leftAtMs(pod: string): number | undefined {
    return this.departures.find((departure) => departure.pod === pod)?.atMs;
  }

  sawPod({ object: { metadata }, deleted, atMs }: Sighting<Pod>): void {
    if ((deleted || metadata.deletionTimestamp) && !this.evictions.has(metadata.name))
      this.evictions.set(metadata.name, atMs);
    if (deleted && this.staying.delete(metadata.uid)) this.departures.push({ pod: metadata.name, atMs });
  }

  sawMaintenance({ object: { metadata, spec, status }, deleted, notBeforeMs, atMs }: Sighting<NodeMaintenance>): void {
    const interfered = (sentence: string): void => void this.interferences.push({ sentence, atMs });
    if (metadata.name !== this.name) return interfered(describeRival({ metadata, spec }));
    if (deleted || metadata.deletionTimestamp) return interfered(`NodeMaintenance ${this.name} was deleted.`);

    const editable = [metadata.labels, metadata.annotations, spec];
    if (!isDeepStrictEqual(editable, (this.asCreated ??= editable)))
      interfered(`Someone else edited NodeMaintenance ${this.name}, which makes the operator lose a refresh.`);
    if (status && !isDeepStrictEqual(status, this.reports.at(-1)?.status))
      this.reports.push({ status, notBeforeMs, atMs });
  }
}
