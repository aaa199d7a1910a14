// What speaks against using a node. Each answer is a phrase that follows the node's name.
import { hostname } from 'node:os';
import { isTrue, type Cluster, type Node } from 'reverify';
import type { BlockedEviction } from './budgets.ts';
import { lossAmong, podsOn } from './evictions.ts';
import { hasTaint, rolesOf, spellTaint, unavailability } from './node-state.ts';

const leavingTaints = {
  ToBeDeletedByClusterAutoscaler: 'is being removed by the autoscaler',
  'karpenter.sh/disrupted': 'is being removed by Karpenter',
  'node.kubernetes.io/out-of-service': 'has been declared out of service',
};

/** The sign that someone is removing the node, if there is one. */
export function departureOf(node: Node): string | undefined {
  if (node.metadata.deletionTimestamp) return 'is being deleted';
  return Object.entries(leavingTaints).find(([key]) => hasTaint(node, key))?.[1];
}

export function interruptibility({ metadata: { labels = {} } }: Node): string | undefined {
  const isSpot =
    'machine.openshift.io/interruptible-instance' in labels ||
    ['kubernetes.azure.com/scalesetpriority', 'karpenter.sh/capacity-type'].some((key) => labels[key] === 'spot');
  return isSpot ? 'is a spot instance, which the cloud may take back' : undefined;
}

/** Why a check's pods would not start on the node, or not stay. */
export function unfitnessForPods(node: Node): string | undefined {
  const evicting = node.spec?.taints?.find(({ effect }) => effect === 'NoExecute');
  const state = unavailability(node);
  return state ? `is ${state}` : (departureOf(node) ?? (evicting && `has the taint ${spellTaint(evicting)}`));
}

/** Why a drain of the node would never end, or would do lasting harm. */
export async function unfitnessForDrain(
  cluster: Cluster,
  { metadata: { name } }: Node,
  blocked: BlockedEviction[],
): Promise<string | undefined> {
  const held = blocked.find(({ node, lasting }) => lasting && node === name);
  if (held) return `cannot be drained. ${held.sentence}`;
  const present = await podsOn(cluster, name);
  // A pod's host name is its own name.
  if (process.env.KUBERNETES_SERVICE_HOST && present.some(({ metadata }) => metadata.name === hostname()))
    return 'runs reverify itself';
  const loss = await lossAmong(cluster, present);
  return loss && `has ${loss}`;
}

/** What makes a safe node a lesser choice, the weightiest first. Each kind keeps its place, so that nodes compare. */
function drawbacksOf(node: Node, blocked: BlockedEviction[]): (string | undefined)[] {
  const held = blocked.find((eviction) => eviction.node === node.metadata.name);
  // 3.11 calls its workers compute.
  const role = rolesOf(node).find((name) => !['worker', 'compute'].includes(name));
  const [taint] = node.spec?.taints ?? [];
  const pressure = ['MemoryPressure', 'PIDPressure'].find((type) => isTrue(node, type));
  return [
    held && `has pod ${held.pod}, which a budget holds at present`,
    role && `has the role ${role}`,
    taint && `has the taint ${spellTaint(taint)}`,
    interruptibility(node),
    pressure && `reports ${pressure}`,
  ];
}

export interface RankedNode {
  node: Node;
  drawbacks: string[];
}

/** The best first. Equals keep their order. */
export function ranked(nodes: Node[], blocked: BlockedEviction[] = []): RankedNode[] {
  return nodes
    .map((node) => {
      const places = drawbacksOf(node, blocked);
      const weight = places.reduce((sum, drawback) => 2 * sum + (drawback ? 1 : 0), 0);
      return { node, weight, drawbacks: places.filter((drawback) => drawback !== undefined) };
    })
    .sort((one, other) => one.weight - other.weight);
}
