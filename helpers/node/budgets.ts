import type { Cluster } from '../cluster/cluster.ts';
import { defineKind, nameOf, pods, type Budget, type Kind } from '../cluster/kinds.ts';
import { toRead } from '../cluster/permissions.ts';
import { isEmptySelector, selects } from '../cluster/selector.ts';
import { isDrained } from './node-state.ts';

const budgets = defineKind<Budget>('policy/v1', 'PodDisruptionBudget');

export const toSeeBudgets = [...toRead(budgets), ...toRead(pods)];

/** `policy/v1`, or `v1beta1` on servers before Kubernetes 1.21. */
export async function budgetKind(cluster: Cluster): Promise<Kind<Budget>> {
  return (await cluster.serves(budgets)) ? budgets : { ...budgets, apiVersion: 'policy/v1beta1' };
}

export interface BlockedEviction {
  node: string;
  /** The budget allows nothing even with all of its pods healthy, so waiting will not help. */
  lasting: boolean;
  sentence: string;
}

/** The pods, on any node, that a drain could not evict now. */
export async function blockedEvictions(cluster: Cluster): Promise<BlockedEviction[]> {
  const kind = await budgetKind(cluster);
  const blocked: BlockedEviction[] = [];
  for (const { metadata, spec, status } of await cluster.list(kind)) {
    // An empty selector covers every pod in policy/v1, and none in v1beta1.
    if (
      !status?.expectedPods ||
      status.disruptionsAllowed ||
      !spec?.selector ||
      (kind !== budgets && isEmptySelector(spec.selector))
    )
      continue;
    for (const pod of await cluster.list(pods, { namespace: metadata.namespace, fields: 'status.phase=Running' })) {
      if (!selects(spec.selector, pod.metadata.labels) || !isDrained(pod) || pod.metadata.deletionTimestamp) continue;
      blocked.push({
        node: pod.spec?.nodeName ?? '',
        lasting: status.currentHealthy >= status.expectedPods,
        sentence: `Pod ${nameOf(pod.metadata)} cannot be evicted: PodDisruptionBudget ${nameOf(metadata)} allows 0 disruptions.`,
      });
    }
  }
  return blocked;
}
