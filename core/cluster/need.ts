import type { SharedWork, Offer } from '../scenario/shared-work.ts';
import type { Cluster } from './cluster.ts';
import type { Hub } from './hub.ts';
import type { Settings } from '../settings/schema.ts';
import type { Oc } from './oc/oc.ts';

/** What running a check costs its cluster, cleanup included. */
export interface Cost {
  reboots: number;
  /** How many of the reboots go side by side, if more than one. */
  rebootsAtOnce?: number;
  /** Machines created. */
  machines: number;
  /** Short phrases, such as `drains node worker-1`. */
  disturbs: string[];
}

export interface NeedContext {
  /** For a check that uses the hub, the cluster reached through it. */
  cluster: Cluster;
  /** Present exactly when a need of the check says `usesHub`. */
  hub?: Hub;
  settings: Settings;
  costs: (cost: Partial<Cost>) => void;
  /** A sentence for the plan and the report on what the need has chosen, and why. */
  explains?: (sentence: string) => void;
  /** Offers to share what the need sets up. Undefined unless other checks' wishes go with this one. */
  shares?: <Wish>(offer: Offer<Wish>) => Promise<SharedWork<Wish> | undefined>;
}

/**
 * Something that a check cannot run without. `meet` only reads, since `plan` calls it too. It throws
 * NotApplicable where the check does not apply and Inconclusive where the cluster is not fit for it.
 */
export interface Need<T> {
  usesHub?: boolean;
  /** What can be said without a cluster, so that every shard splits the bugs alike. `shares` is its offer's `what`. */
  outline?: Partial<Pick<Cost, 'reboots' | 'machines'>> & { shares?: string };
  meet(context: NeedContext): Promise<T>;
}

export type Needs = Record<string, Need<unknown>>;

/** What a check's body is handed: each need's value under its name, the cluster, and `oc` unless a need has that name. */
export type Met<N extends Needs> = { [Name in keyof N]: Awaited<ReturnType<N[Name]['meet']>> } & {
  cluster: Cluster;
} & (N extends { oc: unknown } ? unknown : { oc: Oc });
