import type { Settings } from '../settings/schema.ts';
import type { Fence } from './change/undo-step.ts';
import type { Cluster } from './cluster.ts';
import type { Api } from './connection/api.ts';
import type { KubeObject, Name } from './kinds.ts';

/** A cluster that manages the one under test. The domain that drives hubs declares what else is known of it. */
export interface Hub {
  /** Its ledger allows changes within the record's fence, and to nothing else. */
  cluster: Cluster;
}

/** The hub's record of the one cluster that this run may touch. */
export interface HubRecord {
  name: Name;
  clusterId?: string;
  fence: Fence;
  /** Why the hub would leave the cluster alone, if it would. */
  whyUnmanaged?: string;
  /** What needs get to know. */
  details: Omit<Hub, 'cluster'>;
  /** Whether an object within the fence is about this cluster, and not about its neighbour. */
  covers(object: KubeObject): boolean;
  connect(hub: Cluster): Promise<Api>;
}

export interface HubDriver {
  /** For messages: the product that runs on a hub, and the kind of its records. */
  product: string;
  recordKind: string;
  recordNamedIn(settings: Settings): string | undefined;
  /** Throws NotApplicable unless exactly one record has the name, or without a name the id. */
  find(hub: Api, wanted: { name?: string; clusterId?: string }): Promise<HubRecord>;
}

let driver: HubDriver | undefined;

export function defineHubDriver(defined: HubDriver): void {
  if (driver) throw new Error(`Hubs are driven by ${driver.product} already.`);
  driver = defined;
}

export function hubDriver(): HubDriver {
  if (!driver) throw new Error('No domain that knows hubs is loaded.');
  return driver;
}
