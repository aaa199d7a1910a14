import { done, pending, toCreate, type Cluster, type Need } from 'reverify';
import { budgetKind, type Workloads } from 'reverify/node';
import type { DrainPodNames } from './first-refresh.ts';

export interface HeldPods extends DrainPodNames {
  /** Deletes the budget. */
  release(): Promise<void>;
}

export interface DrainWorkload {
  /** Returns once both pods are Ready and the budget is in force. */
  startOn(node: { name: string }, pods: Workloads): Promise<HeldPods>;
}

/** A pod that leaves as soon as it is evicted, and one that a PodDisruptionBudget holds. */
export function drainWorkload(): Need<DrainWorkload> {
  return {
    async meet({ cluster }) {
      await cluster.requirePermissions(toCreate(await budgetKind(cluster)));
      return { startOn: ({ name }, runner) => startHeldPods(cluster, runner, name) };
    },
  };
}

async function startHeldPods(cluster: Cluster, runner: Workloads, node: string): Promise<HeldPods> {
  // pendingPods has no namespaces, so the names alone must be unique.
  const [early, holder] = [cluster.uniqueName('early'), cluster.uniqueName('holder')];
  const labels = { 'reverify.io/held': cluster.runId };
  await Promise.all([runner.start({ name: early, node }), runner.start({ name: holder, node, labels })]);

  const budgets = await budgetKind(cluster);
  const { metadata } = await cluster.change.create(budgets, {
    metadata: { name: holder, namespace: await runner.namespace() },
    spec: { minAvailable: 1, selector: { matchLabels: labels } },
  });
  await cluster.waitForObject(budgets, metadata, {
    who: `the budget of pod ${holder}`,
    to: 'come into force',
    deadline: 'controller',
    blame: 'cluster',
    until: (budget) => (budget?.status?.currentHealthy === 1 ? done() : pending('it counts no healthy pod')),
  });
  return { early, holder, release: () => cluster.change.delete(budgets, metadata) };
}
