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
      const hold = holdBy(local.filter(({ spec }) => selects(spec?.selector ?? {}, pod.metadata.labels)));
      if (!hold) continue;
      const sentence = `Pod ${nameOf(pod.metadata)} cannot be evicted: ${hold.cause}.`;
      blocked.push({ node: pod.spec?.nodeName ?? '', lasting: hold.lasting, sentence });
    }
  }
  return blocked;
}

function holdBy(covering: Budget[]): { cause: string; lasting: boolean } | undefined {
  const names = covering.map(({ metadata }) => nameOf(metadata)).join(' and ');
  if (covering.length > 1)
    return { cause: `it has the PodDisruptionBudgets ${names}, and eviction supports only one`, lasting: true };
  const status = covering[0]?.status;
  if (!status || status.disruptionsAllowed) return undefined;
  // Pods without a controller are not expected, and so never make room.
  const lasting = (status.currentHealthy ?? 0) >= (status.expectedPods ?? 0);
  return { cause: `PodDisruptionBudget ${names} allows 0 disruptions`, lasting };
}
