import { claim, Inconclusive, nodes, toCreate, toPatch, type Need, type Node, type Pod } from 'reverify';
import { requireCreateAdmitted, requireNoUpgrade } from 'reverify/domain';
import { keepNode, nodeToDisturb, spellTaint, toChooseNode } from 'reverify/node';
import { maintenanceOperator } from './claims.ts';
import { maintenanceDraft, privateTaint } from './kinds.ts';
import { MaintainedNode } from './maintained-node.ts';
import { describeRival, operatorPods, requireOneReady, servedGeneration } from './operator.ts';

export interface NodeRequirements {
  /** The check taints the node. It gets one with no other taints, since a faulty operator would wipe those too. */
  forTainting?: boolean;
}

/** A worker that the Node Maintenance Operator can drain without harm, on a cluster with no other maintenance. */
export function nodeToMaintain({ forTainting = false }: NodeRequirements = {}): Need<MaintainedNode> {
  return {
    async meet({ cluster, costs, explains }) {
      const generation = await servedGeneration(cluster);
      await cluster.requirePermissions(toCreate(generation.kind), toChooseNode, forTainting ? toPatch(nodes) : []);
      cluster.reliesOn({ labels: generation.podLabels, container: generation.container });

      claim(maintenanceOperator);
      const operator = await operatorPods(cluster, generation);
      claim(...operator.flatMap(({ spec }) => (spec?.nodeName ? [keepNode(spec.nodeName)] : [])));
      const [rival] = await cluster.list(generation.kind);
      if (rival) throw new Inconclusive(describeRival(rival));
      const { metadata } = await nodeToDisturb(cluster, {
        objection: (node) => hostsOperator(node, operator) ?? (forTainting ? taintOf(node) : undefined),
        edit: forTainting ? () => ({ spec: { taints: [privateTaint(cluster.runId)] } }) : null,
        explains,
      });
      await requireNoUpgrade(cluster);
      // First, since the operator's own webhook cannot answer while it is down.
      requireOneReady(operator);
      await requireCreateAdmitted(
        cluster,
        generation.kind,
        maintenanceDraft(`reverify-${cluster.runId}`, metadata.name),
      );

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

function taintOf({ spec }: Node): string | undefined {
  const [taint] = spec?.taints ?? [];
  return taint && `has the taint ${spellTaint(taint)}`;
}
