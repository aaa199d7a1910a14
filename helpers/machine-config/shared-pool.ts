// One canary for several checks: one pool, one KubeletConfig with all of their settings, one rollout and one rollback.
import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from 'reverify';
import { ClaimConflict, currentScope, isRecord, type SharedWork, type Offer } from 'reverify/domain';
import type { ClusterNode, KubeletSettings } from 'reverify/node';
import type { AppliedConfig, PoolTerms } from './pool.ts';
import { RollingPool } from './rolling-pool.ts';

export const sharedCanary = 'one canary and its KubeletConfig';

interface Wish {
  nodes: string;
  settings: KubeletSettings;
  clashesWith: string[];
}

/** Whether neither gives a field another value than the other does. */
function agree(one: unknown, other: unknown): boolean {
  if (!isRecord(one) || !isRecord(other)) return isDeepStrictEqual(one, other);
  return Object.keys(one).every((key) => !(key in other) || agree(one[key], other[key]));
}

function merged(one: KubeletSettings, other: KubeletSettings): KubeletSettings {
  const both = Object.entries(other).map(([key, value]): [string, unknown] => {
    const beside = one[key];
    return [key, isRecord(value) && isRecord(beside) ? merged(beside, value) : value];
  });
  return { ...one, ...Object.fromEntries(both) };
}

export function canaryOffer(wish: Wish): Offer<Wish> {
  return {
    what: sharedCanary,
    wish,
    goesWith: ({ nodes, settings }) =>
      nodes === wish.nodes && agree(wish.settings, settings) && !wish.clashesWith.some((field) => field in settings),
  };
}

/** A check's view of the shared canary. One that does more with it than it has declared starts again on its own. */
export class SharedPool extends RollingPool {
  private labelled?: Promise<void>;
  private hasApplied = false;

  constructor(
    cluster: Cluster,
    terms: PoolTerms,
    declared: KubeletSettings | undefined,
    private readonly shared: RollingPool,
    private readonly sharing: SharedWork<Wish>,
  ) {
    super(cluster, shared.name, terms, shared.affectedNodes, declared);
  }

  override label(): Promise<void> {
    return (this.labelled ??= this.sharing.once('label', () => this.shared.label()));
  }

  override async applyKubeletConfig(settings: KubeletSettings): Promise<AppliedConfig> {
    if (this.hasApplied || !isDeepStrictEqual(settings, this.declaredSettings)) stopSharing();
    this.hasApplied = true;
    await this.label();
    const all = (): KubeletSettings =>
      this.sharing
        .wishes()
        .map((wish) => wish.settings)
        .reduce(merged, {});
    return this.sharing.together('apply', () => this.shared.applyKubeletConfig(all()));
  }

  override rolledOut(...[config, options]: Parameters<RollingPool['rolledOut']>): Promise<ClusterNode[]> {
    if (!this.hasApplied || options?.only) stopSharing();
    return this.sharing.together('roll out', () => this.shared.rolledOut(config));
  }

  override startRollout = stopSharing;
  override addNode = stopSharing;
  override removeNode = stopSharing;
  override selector = stopSharing;
  override machineConfigLabels = stopSharing;
  override createKubeletConfig = stopSharing;
  override editKubeletConfig = stopSharing;
  override deleteKubeletConfig = stopSharing;

  protected override create(): Promise<void> {
    return this.label();
  }
}

function stopSharing(): never {
  return currentScope().refuse(new ClaimConflict([]));
}
