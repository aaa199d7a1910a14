import type { Cluster } from '../cluster/cluster.ts';
import { requireNoUpgrade } from '../cluster/health.ts';
import { nameOf, nodes, pods, type Node, type Pod } from '../cluster/kinds.ts';
import { toCreate, toPatch } from '../cluster/permissions.ts';
import { nodeToDisturb, toChooseNode } from '../machine-config/node-choice.ts';
import { isDrained } from '../node/node-state.ts';
import type { Need } from '../cluster/need.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import { describeRival } from './drain-log.ts';
import { MaintainedNode } from './maintained-node.ts';
import { operatorPods, requireOneReady, servedGeneration } from './operator.ts';

export interface NodeRequirements {
  /** The check taints the node. It gets one with no other taints, since a faulty operator would wipe those too. */
  forTainting?: boolean;
}

/** A worker that the Node Maintenance Operator can drain without harm, on a cluster with no other maintenance. */
export function nodeToMaintain({ forTainting = false }: NodeRequirements = {}): Need<MaintainedNode> {
  return {
    async meet({ cluster, costs }) {
      const generation = await servedGeneration(cluster);
      await cluster.requirePermissions(toCreate(generation.kind), toChooseNode, forTainting ? toPatch(nodes) : []);
      cluster.reliesOn({ labels: generation.podLabels, container: generation.container });

      const operator = await operatorPods(cluster, generation);
      const [rival] = await cluster.list(generation.kind);
      if (rival) throw new Inconclusive(describeRival(rival));
      const { metadata } = await nodeToDisturb(cluster, {
        objection: async (node) =>
          hostsOperator(node, operator) ?? taintInTheWay(node, forTainting) ?? (await barePodOn(cluster, node)),
      });
      await requireNoUpgrade(cluster);
      requireOneReady(operator);

      costs({ disturbs: [`drains node ${metadata.name}`] });
      return new MaintainedNode(cluster, generation, metadata.name);
    },
  };
}

function hostsOperator({ metadata }: Node, operator: Pod[]): string | undefined {
  return operator.some(({ spec }) => spec?.nodeName === metadata.name)
    ? 'hosts the Node Maintenance Operator'
    : undefined;
}

/** NoExecute would evict the check's pods. */
function taintInTheWay({ spec }: Node, anyTaint: boolean): string | undefined {
  const taint = spec?.taints?.find(({ effect }) => anyTaint || effect === 'NoExecute');
  return taint && `has the taint ${taint.key}:${taint.effect}`;
}

/** The operator evicts these too, and nothing would bring them back. */
async function barePodOn(cluster: Cluster, { metadata }: Node): Promise<string | undefined> {
  const bare = (await cluster.list(pods, { fields: `spec.nodeName=${metadata.name}` })).find(
    (pod) =>
      isDrained(pod) &&
      !pod.metadata.deletionTimestamp &&
      // OLM replaces its catalog pods, but did not mark itself as their controller before 2023.
      !pod.metadata.ownerReferences?.some(({ controller, kind }) => controller || kind === 'CatalogSource'),
  );
  return bare && `has pod ${nameOf(bare.metadata)}, which no controller would replace`;
}
