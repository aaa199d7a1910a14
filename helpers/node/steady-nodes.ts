// Nodes for a check's own pods, whatever the size of the cluster and whoever else uses it.
import {
  claim,
  Inconclusive,
  nodes,
  NotApplicable,
  premise,
  toRead,
  type Cluster,
  type Need,
  type Node,
  type Pod,
  type Taint,
} from 'reverify';
import { listSome, withDetails } from 'reverify/domain';
import { affinityTo, keepNode, nodesWithoutOthersWork, rivalryFor } from './claims.ts';
import { isWindows, spellTaint, unavailability } from './node-state.ts';

type PodSpec = NonNullable<Pod['spec']>;

export interface SteadyNodes {
  /** The names of those that take any pod. */
  open: [string, ...string[]];
  /** The names of those that a NoSchedule taint reserves, such as masters. */
  tainted: string[];
  /** Keeps a pod, or a DaemonSet, to all of these nodes. */
  affinity: NonNullable<PodSpec['affinity']>;
  /** What a pod needs to get on the tainted ones. */
  tolerations: Taint[];
}

/** Taints that tell of a node's state or of its removal, not of what it is for. */
const passingTaint = /^node\.(cloudprovider\.)?kubernetes\.io\/|ClusterAutoscaler$|^karpenter\.sh\//;

/** Linux nodes that are well, at least one of them open. That they stay as they are is a premise. */
export function steadyNodes({ open = 1, tainted = 0 }: { open?: number; tainted?: number } = {}): Need<SteadyNodes> {
  if (!Number.isInteger(open) || !Number.isInteger(tainted) || open < 1 || tainted < 0)
    throw new Error(`steadyNodes takes whole numbers and at least one open node, not ${open} and ${tainted}.`);
  return {
    async meet({ cluster }) {
      await cluster.requirePermissions(toRead(nodes));
      const all = (await nodesWithoutOthersWork(cluster)).filter((node) => !isWindows(node));
      const isReserved = (node: Node): boolean =>
        barsOf(node).length > 0 && barsOf(node).every(({ effect }) => effect === 'NoSchedule');
      const reserved = choose(all.filter(isReserved), tainted, 'with a NoSchedule taint');
      const isOpen = (node: Node): boolean => barsOf(node).length === 0;
      const free = choose(all.filter(isOpen), open, 'without a taint');
      const chosen = [...free, ...reserved];
      claim(...namesOf(chosen).map(keepNode));
      for (const node of chosen) assumeSteady(cluster, node);
      return {
        open: namesOf(free) as SteadyNodes['open'],
        tainted: namesOf(reserved),
        affinity: affinityTo(namesOf(chosen)),
        tolerations: reserved.flatMap(barsOf).map(({ key, value, effect }) => ({ key, value, effect })),
      };
    },
  };
}

function namesOf(some: Node[]): string[] {
  return some.map(({ metadata }) => metadata.name);
}

/** The taints by which its owner keeps pods off it. */
function barsOf({ spec }: Node): Taint[] {
  return spec?.taints?.filter(({ key, effect }) => effect !== 'PreferNoSchedule' && !passingTaint.test(key)) ?? [];
}

function troubleOf(node: Node): string | undefined {
  const taint = node.spec?.taints?.find(({ key, effect }) => effect !== 'PreferNoSchedule' && passingTaint.test(key));
  if (node.metadata.deletionTimestamp) return 'being deleted';
  return unavailability(node) ?? (taint && `tainted ${spellTaint(taint)}`);
}

/** Too few by design is no fault of the cluster's. Too few that are well is. */
function choose(candidates: Node[], count: number, sort: string): Node[] {
  const wanted = `This check needs ${count} Linux ${count === 1 ? 'node' : 'nodes'} ${sort}`;
  if (candidates.length < count) throw new NotApplicable(`${wanted}, and the cluster has ${candidates.length}.`);
  const well = candidates.filter((node) => !troubleOf(node));
  if (well.length < count) {
    const troubles = candidates.filter(troubleOf).map((node) => `${node.metadata.name} is ${troubleOf(node)}`);
    throw new Inconclusive(withDetails(`${wanted}, and too few are well.`, [`${listSome(troubles)}.`]));
  }
  // The autoscaler marks in this way the nodes that it may soon remove.
  const isShunned = ({ spec }: Node): number => Number(!!spec?.taints?.some((t) => t.effect === 'PreferNoSchedule'));
  const rivalry = ({ metadata }: Node): number => rivalryFor(keepNode(metadata.name));
  return well
    .toSorted((one, other) => isShunned(one) - isShunned(other) || rivalry(one) - rivalry(other))
    .slice(0, count);
}

function assumeSteady(cluster: Cluster, before: Node): void {
  const { name, uid } = before.metadata;
  const spelt = (node: Node): string => barsOf(node).map(spellTaint).sort().join(', ') || 'none';
  premise(`node ${name} stays as it was`, async () => {
    const node = await cluster.find(nodes, { name });
    if (!node || node.metadata.uid !== uid) return 'It was removed.';
    if (troubleOf(node)) return `It is ${troubleOf(node)}.`;
    if (node.status?.nodeInfo?.bootID !== before.status?.nodeInfo?.bootID) return 'It has rebooted.';
    return spelt(node) === spelt(before) ? undefined : `Its taints were ${spelt(before)}, and are ${spelt(node)}.`;
  });
}
