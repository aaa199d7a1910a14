import { conditionOf, defineKind, pods, toRead, type Cluster, type Kind, type Pod } from 'reverify';
import { isEmptySelector, nameOf, selects, type Budget } from 'reverify/domain';
import { isDrained } from './node-state.ts';

const budgets = defineKind<Budget>('policy/v1', 'PodDisruptionBudget');

export const toSeeBudgets = [...toRead(budgets), ...toRead(pods)];

/** `policy/v1`, or `v1beta1` on servers before Kubernetes 1.21. */
export async function budgetKind(cluster: Cluster): Promise<Kind<Budget>> {
  return (await cluster.serves(budgets)) ? budgets : { ...budgets, apiVersion: 'policy/v1beta1' };
}

export interface BlockedEviction {
  node: string;
  /** With its namespace. */
  pod: string;
  /** The budget allows nothing even with all of its pods healthy, so waiting will not help. */
  lasting: boolean;
  sentence: string;
}

/** The pods, on any node, that a drain could not evict now. */
export async function blockedEvictions(cluster: Cluster): Promise<BlockedEviction[]> {
  const kind = await budgetKind(cluster);
  // An empty selector covers every pod in policy/v1, and none in v1beta1.
  const all = (await cluster.list(kind)).filter(
    ({ spec }) => spec?.selector && (kind === budgets || !isEmptySelector(spec.selector)),
  );
  const blocked: BlockedEviction[] = [];
  for (const namespace of new Set(all.map(({ metadata }) => metadata.namespace))) {
    const local = all.filter(({ metadata }) => metadata.namespace === namespace);
    if (local.length === 1 && local[0]?.status?.disruptionsAllowed) continue;
    for (const pod of await cluster.list(pods, { namespace, fields: 'status.phase=Running' })) {
      if (!isDrained(pod) || pod.metadata.deletionTimestamp) continue;
      const hold = holdOn(
        pod,
        local.filter(({ spec }) => selects(spec?.selector ?? {}, pod.metadata.labels)),
      );
      if (!hold) continue;
      const sentence = `Pod ${nameOf(pod.metadata)} cannot be evicted: ${hold.cause}.`;
      blocked.push({ node: pod.spec?.nodeName ?? '', pod: nameOf(pod.metadata), lasting: hold.lasting, sentence });
    }
  }
  return blocked;
}

function holdOn(pod: Pod, covering: Budget[]): { cause: string; lasting: boolean } | undefined {
  const names = covering.map(({ metadata }) => nameOf(metadata)).join(' and ');
  if (covering.length > 1)
    return { cause: `it has the PodDisruptionBudgets ${names}, and eviction supports only one`, lasting: true };
  const { spec, status } = covering[0] ?? {};
  if (!status || status.disruptionsAllowed) return undefined;
  const { currentHealthy = 0, desiredHealthy = 0, expectedPods = 0 } = status;
  // A pod that is not Ready takes nothing from a budget that is met without it.
  const isMet = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  if (conditionOf(pod, 'Ready')?.status === 'False' && (isMet || spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow'))
    return undefined;
  // Pods without a controller are not expected, and so never make room.
  const lasting = Math.max(desiredHealthy, currentHealthy) >= expectedPods;
  return { cause: `PodDisruptionBudget ${names} allows 0 disruptions`, lasting };
}
