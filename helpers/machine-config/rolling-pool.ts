import type { Cluster } from '../cluster/cluster.ts';
import { nodes, type Node } from '../cluster/kinds.ts';
import { ClusterNode } from '../node/cluster-node.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import type { KubeletConfig } from './kinds.ts';
import { Pool, type AppliedConfig } from './pool.ts';
import { waitForRollout } from './rollout.ts';

/** A pool whose config reaches nodes: a whole existing pool, or a new one that a canary node joins. */
export class RollingPool extends Pool {
  constructor(
    cluster: Cluster,
    name: string,
    terms: { isNew: boolean; owner?: KubeletConfig },
    /** Every node that will get the config, as it was before: the canary, or those of the pool and its heirs. */
    readonly affectedNodes: Node[],
  ) {
    super(cluster, name, terms);
  }

  /** Waits for the rolling update, and returns the pool's nodes. */
  async rolledOut({ name: config, machineConfig }: AppliedConfig): Promise<ClusterNode[]> {
    const joining = this.terms.isNew ? this.affectedNodes.map(({ metadata }) => metadata.name) : [];
    // The canary joins only now that the pool is rendered, so it reboots once each way.
    for (const name of joining) {
      await this.cluster.change.label(nodes, { name }, `node-role.kubernetes.io/${this.name}`, '');
    }
    const members = await waitForRollout(this.cluster, {
      pool: this.name,
      to: `finish rolling out ${machineConfig}`,
      isTarget: (sources) => {
        if (sources.includes(machineConfig)) return true;
        throw new Inconclusive(
          `Pool ${this.name} is no longer rendered from ${machineConfig}. Has someone deleted KubeletConfig ${config}?`,
        );
      },
      joining,
    });
    if (members.length === 0) throw new Inconclusive(`Pool ${this.name} has lost all of its nodes.`);
    return members.map(({ metadata }) => new ClusterNode(this.cluster, metadata.name));
  }
}
