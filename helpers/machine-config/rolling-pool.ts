import { Inconclusive, type Cluster, type Node } from 'reverify';
import { listSome } from 'reverify/domain';
import { annotation, ClusterNode, type KubeletSettings } from 'reverify/node';
import { assumeOnlyOurChange } from './node-return.ts';
import { Pool, type AppliedConfig, type PoolTerms } from './pool.ts';
import { assumeNodeStays, requireNotOverridden } from './premises.ts';
import { waitForRollout } from './rollout.ts';

/** A pool whose config reaches nodes: a whole existing pool, or a new one that spare nodes join. */
export class RollingPool extends Pool {
  private started?: Promise<void>;

  constructor(
    cluster: Cluster,
    name: string,
    terms: PoolTerms,
    /** Every node that will get the config, as it was before: the canary, or those of the pool and its heirs. */
    readonly affectedNodes: Node[],
    private readonly declared?: KubeletSettings,
  ) {
    super(cluster, name, terms);
  }

  /** What the need's `kubeletSettings` came to. */
  get declaredSettings(): KubeletSettings {
    if (!this.declared) throw new Error('poolToReconfigure was given no kubeletSettings.');
    return this.declared;
  }

  /** Moves the spare nodes into the new pool, which starts the rollout of what it is rendered from. Waits for nothing. */
  startRollout(): Promise<void> {
    return (this.started ??= (async () => {
      for (const name of this.spareNodes) await this.addNode(name);
    })());
  }

  /** Moves them in before any config, and waits until the pool has them. A config then rolls out as soon as it is applied. */
  async takeInNodes(): Promise<void> {
    await this.startRollout();
    const joining = this.spareNodes;
    if (joining.length > 0)
      await waitForRollout(this.cluster, { pool: this.name, to: `take in ${listSome(joining)}`, joining });
  }

  /**
   * Waits for the rolling update to a KubeletConfig or MachineConfig, and returns the pool's nodes, or `only` those
   * named. It starts the rollout if the spec has not.
   */
  async rolledOut(
    { name: config, machineConfig }: AppliedConfig | Pick<AppliedConfig, 'name' | 'machineConfig'>,
    { only }: { only?: string[] } = {},
  ): Promise<ClusterNode[]> {
    const { cluster } = this;
    const names = this.affectedNodes.map(({ metadata }) => metadata.name);
    if (only && (only.length === 0 || only.some((name) => !names.includes(name))))
      throw new Error(`The option only takes one or more of the pool's nodes: ${listSome(names)}.`);
    // The canary joins only now that the pool is rendered, so it reboots once each way.
    await this.startRollout();
    const { verifiesReturn } = this.terms;
    const alone = verifiesReturn
      ? await assumeOnlyOurChange(cluster, this.name, machineConfig, this.affectedNodes)
      : [];
    const all = await waitForRollout(cluster, {
      pool: this.name,
      to: `finish rolling out ${machineConfig}`,
      isTarget: (sources) => {
        if (sources.includes(machineConfig)) return true;
        throw new Inconclusive(
          `Pool ${this.name} is no longer rendered from ${machineConfig}. Has someone deleted ${config === machineConfig ? 'it' : `KubeletConfig ${config}`}?`,
        );
      },
      joining: only ?? this.spareNodes,
      joiningOnly: !!only,
      verifiesReturn,
    });
    for (const premise of alone) premise.release();
    const members = all.filter(({ metadata }) => only?.includes(metadata.name) ?? true);
    if (members.length === 0) throw new Inconclusive(`Pool ${this.name} has lost all of its nodes.`);
    // A config that came during the rollout has been rolled out in place of ours.
    await requireNotOverridden(cluster, this.name, machineConfig);
    for (const node of members)
      assumeNodeStays(cluster, node.metadata.name, this.name, annotation(node, 'currentConfig'));
    return members.map(({ metadata }) => new ClusterNode(cluster, metadata.name));
  }

  private get spareNodes(): string[] {
    return this.terms.isNew ? this.affectedNodes.map(({ metadata }) => metadata.name) : [];
  }
}
