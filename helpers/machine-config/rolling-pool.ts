import { fieldPremise, Inconclusive, nodes, type Cluster, type Node } from 'reverify';
import { annotation, ClusterNode, type KubeletSettings } from 'reverify/node';
import { nodeRolePrefix } from './marks.ts';
import { Pool, type AppliedConfig, type PoolTerms } from './pool.ts';
import { assumeNodeStays, requireNotOverridden } from './premises.ts';
import { waitForRollout } from './rollout.ts';

/** A pool whose config reaches nodes: a whole existing pool, or a new one that a canary node joins. */
export class RollingPool extends Pool {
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

  /** Waits for the rolling update to a KubeletConfig or MachineConfig, and returns the pool's nodes. */
  async rolledOut({
    name: config,
    machineConfig,
  }: AppliedConfig | Pick<AppliedConfig, 'name' | 'machineConfig'>): Promise<ClusterNode[]> {
    const { cluster } = this;
    const joining = this.terms.isNew ? this.affectedNodes.map(({ metadata }) => metadata.name) : [];
    const role = nodeRolePrefix + this.name;
    // The canary joins only now that the pool is rendered, so it reboots once each way.
    for (const name of joining) {
      await cluster.change.label(nodes, { name }, role, '');
      fieldPremise(cluster, nodes, { name }, ['metadata', 'labels', role], '');
    }
    const members = await waitForRollout(cluster, {
      pool: this.name,
      to: `finish rolling out ${machineConfig}`,
      isTarget: (sources) => {
        if (sources.includes(machineConfig)) return true;
        throw new Inconclusive(
          `Pool ${this.name} is no longer rendered from ${machineConfig}. Has someone deleted ${config === machineConfig ? 'it' : `KubeletConfig ${config}`}?`,
        );
      },
      joining,
    });
    if (members.length === 0) throw new Inconclusive(`Pool ${this.name} has lost all of its nodes.`);
    // A config that came during the rollout has been rolled out in place of ours.
    await requireNotOverridden(cluster, this.name, machineConfig);
    for (const node of members)
      assumeNodeStays(cluster, node.metadata.name, this.name, annotation(node, 'currentConfig'));
    return members.map(({ metadata }) => new ClusterNode(cluster, metadata.name));
  }
}
