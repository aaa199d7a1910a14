import type { Settings } from '../settings/schema.ts';
import type { Fence } from './change/undo-step.ts';
import { Cluster } from './cluster.ts';
import { Api } from './connection/api.ts';
import { resolveUntrustedKubeconfig } from './connection/kubeconfig.ts';
import { allDomains } from './domains.ts';
import { internal } from './internal.ts';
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
  kubeconfig(hub: Cluster): Promise<KubeconfigText>;
}

/** It is not trusted: it may name no file and no program. `origin` says where it is from, in messages. */
export interface KubeconfigText {
  text: string;
  origin: string;
}

export interface HubDriver {
  /** For messages: the product that runs on a hub, and the kind of its records. */
  product: string;
  recordKind: string;
  recordNamedIn(settings: Settings): string | undefined;
  /** Throws NotApplicable unless exactly one record has the name, or without a name the id. */
  find(hub: Cluster, wanted: { name?: string; clusterId?: string }): Promise<HubRecord>;
}

export function hubDriver(): HubDriver {
  const driver = allDomains().findLast(({ hub }) => hub)?.hub;
  if (!driver) throw new Error('No domain that knows hubs is loaded.');
  return driver;
}

export function apiBehind(hub: Cluster, { text, origin }: KubeconfigText): Api {
  return new Api(resolveUntrustedKubeconfig(text, origin), hub[internal].api.deadlines);
}

/** A cluster that the hub manages, for a wait to read. The hub's ledger allows no write there. */
export function clusterBehind(hub: Cluster, name: string, kubeconfig: KubeconfigText): Cluster {
  return new Cluster(apiBehind(hub, kubeconfig), { ...hub.identity, name }, hub[internal].ledger);
}
