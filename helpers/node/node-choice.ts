import {
  claim,
  Inconclusive,
  nodes,
  NotApplicable,
  premise,
  toRead,
  wholeCluster,
  type Cluster,
  type Node,
} from 'reverify';
import {
  currentScope,
  hasRole,
  ignoring,
  isControlPlane,
  listSome,
  requirePatchAdmitted,
  withDetails,
} from 'reverify/domain';
import { isContested, nodesWithoutOthersWork, ownNode, takingOut, workerOut } from './claims.ts';
import { degradationOf, machineConfigPools, poolsOf, rolloutOf } from './pools.ts';
import { blockedEvictions, toSeeBudgets } from './budgets.ts';
import { departureOf, ranked, unfitnessForDrain, unfitnessForPods, type RankedNode } from './fitness.ts';
import { isWindows } from './node-state.ts';

export const toChooseNode = [...toRead(nodes), ...toRead(machineConfigPools), ...toSeeBudgets];

interface Choice {
  /** Says why a node that is otherwise fit will not do. */
  objection?: (node: Node) => string | undefined | Promise<string | undefined>;
  /** What the user can do on a cluster that has no such worker at all. */
  advice?: string;
  /** The merge patch that the check will send the node, or null for none. By default a new role, as a canary gets. */
  edit?: ((node: Node) => object) | null;
  /** Hears why this node was chosen. */
  explains?: (sentence: string) => void;
}

const reasonsShown = 10;

/**
 * The best of the workers that can be drained without harm. One with another role, a taint or a budget in the way is
 * taken only for want of a better. That nobody removes it is a premise from here on.
 */
export function nodeToDisturb(cluster: Cluster, choice: Choice = {}): Promise<Node> {
  return nextNode(cluster, choice, 1, []);
}

/** The best `count` of them. A check that takes several has the cluster to itself. */
export async function nodesToDisturb(cluster: Cluster, count: number, choice: Choice = {}): Promise<Node[]> {
  if (count > 1) claim(wholeCluster);
  const taken: Node[] = [];
  while (taken.length < count) taken.push(await nextNode(cluster, choice, count, taken));
  return taken;
}

async function nextNode(cluster: Cluster, choice: Choice, count: number, taken: Node[]): Promise<Node> {
  const newRole = (): object => ({ metadata: { labels: { [`node-role.kubernetes.io/zz${cluster.runId}`]: '' } } });
  const { objection, advice = '', edit = newRole, explains } = choice;
  claim(workerOut());
  const all = await workersAtRest(cluster, advice);
  if (all.length < count)
    throw new NotApplicable(`This check needs ${count} plain Linux workers, and the cluster has ${all.length}.`);
  const workers = all.filter((node) => !taken.some(({ metadata }) => metadata.name === node.metadata.name));
  const held = await blockedEvictions(cluster);
  // The pods and budgets of another check will have gone by the time that this one gets such a node.
  const inUse = workers.map(({ metadata }) => metadata.name).filter((name) => isContested(ownNode(name)));
  const isInUse = (name: string): boolean => inUse.includes(name);
  const blocked = held.filter(({ node }) => !isInUse(node));
  const turn = ({ metadata: { name } }: Node): number =>
    currentScope().hold?.has(ownNode(name)) ? -1 : Number(isInUse(name));
  const candidates = ranked(
    workers.toSorted((one, other) => turn(one) - turn(other)),
    blocked,
  );

  const passedOver = new Map<Node, string>();
  let refusals = 0;
  for (const candidate of candidates) {
    const { node } = candidate;
    const refusal = edit ? await refusalOf(cluster, node, edit(node)) : undefined;
    if (refusal) refusals++;
    const reason =
      refusal ??
      unfitnessForPods(node) ??
      (isInUse(node.metadata.name) ? undefined : await unfitnessForDrain(cluster, node, blocked)) ??
      (await objection?.(node));
    // Another check has come to use it meanwhile, which may make a different node the better one.
    if (!isInUse(node.metadata.name) && isContested(ownNode(node.metadata.name)))
      return nextNode(cluster, choice, count, taken);
    if (reason) {
      passedOver.set(node, reason);
      continue;
    }
    claim(...takingOut(node.metadata.name));
    explains?.(explanationOf(candidate, candidates, passedOver));
    assumeStaying(cluster, node);
    return node;
  }
  const reasons = workers.slice(0, reasonsShown).map((node) => `${node.metadata.name}: ${passedOver.get(node)}`);
  // A worker that we may edit, were it fit, makes this a sick cluster and not a managed one.
  const none = taken.length > 0 ? 'No further worker' : 'No worker';
  if (refusals === workers.length) throw new NotApplicable(withDetails(`${none} may be edited.`, reasons));
  throw new Inconclusive(withDetails(`${none} can be disturbed now.`, reasons));
}

/** The Linux workers in no custom pool. */
async function workersAtRest(cluster: Cluster, advice: string): Promise<Node[]> {
  const pools = (await cluster.list(machineConfigPools).catch(ignoring(404))) ?? [];
  const all = await nodesWithoutOthersWork(cluster);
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
  return workers;
}

async function refusalOf(cluster: Cluster, node: Node, patch: object): Promise<string | undefined> {
  try {
    await requirePatchAdmitted(cluster, nodes, node, patch);
    return undefined;
  } catch (error) {
    if (error instanceof NotApplicable) return error.message;
    throw error;
  }
}

function explanationOf(chosen: RankedNode, candidates: RankedNode[], passedOver: Map<Node, string>): string {
  const why =
    chosen.drawbacks.length > 0
      ? `for want of a better worker, although it ${chosen.drawbacks.join(' and ')}`
      : 'since it is only a worker, with no taint and no budget in the way';
  const others = candidates.flatMap(({ node, drawbacks }) => {
    const reason = passedOver.get(node) ?? drawbacks.find((drawback) => !chosen.drawbacks.includes(drawback));
    return reason ? [`${node.metadata.name} (${reason.replace(/\.$/, '')})`] : [];
  });
  const rest = others.length > 0 ? ` Passed over: ${listSome(others, 3)}.` : '';
  return `Node ${chosen.node.metadata.name} is chosen ${why}.${rest}`;
}

function assumeStaying(cluster: Cluster, { metadata: { name, uid } }: Node): void {
  premise(`node ${name} stays in the cluster`, async () => {
    const node = await cluster.find(nodes, { name });
    if (!node || node.metadata.uid !== uid) return 'It was deleted by someone else.';
    const departure = departureOf(node);
    return departure && `It ${departure}.`;
  });
}
