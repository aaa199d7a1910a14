import type { Cluster } from '../cluster/cluster.ts';
import { ignoring } from '../cluster/connection/api.ts';
import { hasRole, isControlPlane } from '../cluster/identity.ts';
import { nodes, type Node } from '../cluster/kinds.ts';
import { toRead } from '../cluster/permissions.ts';
import { machineConfigPools } from './kinds.ts';
import { poolsOf } from './membership.ts';
import { degradationOf, rolloutOf } from './pool-state.ts';
import { Inconclusive, NotApplicable, withDetails } from '../scenario/outcomes.ts';
import { blockedEvictions, toSeeBudgets } from '../node/budgets.ts';
import { isWindows, unavailability } from '../node/node-state.ts';

export const toChooseNode = [...toRead(nodes), ...toRead(machineConfigPools), ...toSeeBudgets];

interface Choice {
  /** Says why a node that is otherwise fit will not do. */
  objection?: (node: Node) => string | undefined | Promise<string | undefined>;
  /** What the user can do on a cluster that has no such worker at all. */
  advice?: string;
  /** Hears why this node was chosen. */
  explains?: (sentence: string) => void;
}

/** A Ready, uncordoned Linux worker in no custom pool, that no budget keeps from draining. */
export async function nodeToDisturb(cluster: Cluster, { objection, advice = '' }: Choice = {}): Promise<Node> {
  const pools = (await cluster.list(machineConfigPools).catch(ignoring(404))) ?? [];
  const all = await cluster.list(nodes);
  if (cluster.identity.topology === 'highly available' && all.every(isControlPlane))
    throw new Inconclusive('This cluster has no worker nodes, and its masters take no workloads.');
  const workers = all.filter(
    (node) =>
      hasRole(node, 'worker') &&
      !isControlPlane(node) &&
      !isWindows(node) &&
      poolsOf(node, pools).every((pool) => pool === 'worker'),
  );
  if (workers.length === 0)
    throw new NotApplicable(
      `This ${cluster.identity.topology} cluster has no plain Linux worker to spare. ${advice}`.trim(),
    );

  // The Machine Config Operator would be draining and rebooting these nodes too.
  const workerPool = pools.find(({ metadata }) => metadata.name === 'worker');
  const rolling = workerPool && (degradationOf(workerPool) ?? rolloutOf(workerPool, workers));
  if (rolling) throw new Inconclusive(rolling);

  const blocked = (await blockedEvictions(cluster)).filter(({ lasting }) => lasting);
  const reasons: string[] = [];
  for (const node of workers) {
    const { name } = node.metadata;
    const reason =
      unavailability(node) ?? blocked.find((eviction) => eviction.node === name)?.sentence ?? (await objection?.(node));
    if (!reason) return node;
    reasons.push(`${name}: ${reason}`);
  }
  throw new Inconclusive(withDetails('No worker can be disturbed now.', reasons.slice(0, 10)));
}
