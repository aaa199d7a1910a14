// What checks claim of nodes, and how nodes look to a check while others are at work on them.
import { calm, nodes, wholeCluster, type Claim, type Cluster, type Node } from 'reverify';
import { claimsOn, currentScope, isControlPlane, own, type ClaimRule, type Identity } from 'reverify/domain';
import { podMakers, podSpecOf, type PodSpec } from 'reverify/kubernetes';

export const ownNode = (name: string): Claim => ({ ...own(`node ${name}`), chosen: true });
export const keepNode = (name: string): Claim => ({ ...ownNode(name), how: 'keep' });

/** For a check that adds nodes and removes them again. */
export const newNodes = own('the launching of machines');

export function workerOut(): Claim {
  return { on: 'a worker to take out', how: 'change', atMost: currentScope().settings.maxWorkersOut };
}

/** One worker each: a check that would take out a second must have the cluster to itself. */
export function takingOut(name: string): Claim[] {
  const { hold } = currentScope();
  const outage = { ...own(`the outage of node ${name}`), chosen: true };
  return [
    ownNode(name),
    outage,
    workerOut(),
    ...(hold?.has(hasTakenOne) && !hold.has(outage) ? [wholeCluster] : [hasTakenOne]),
  ];
}

const hasTakenOne: Claim = { on: 'a chosen worker', how: 'keep', chosen: true };

export function isContested(claim: Claim): boolean {
  return currentScope().hold?.isContested(claim) ?? false;
}

/** For sorting choices: what the check has, then what nobody wants, then what is wanted later, then what is taken. */
export function rivalryFor(claim: Claim): number {
  const { hold } = currentScope();
  return hold?.has(claim) ? -1 : hold?.isContested(claim) ? 2 : hold?.isWanted(claim) ? 1 : 0;
}

const lastUndisturbed = new WeakMap<Identity, Map<string, Node>>();

/** The nodes as they would be without the other checks: one that another has taken as it was before, and none that another has launched. */
export async function nodesWithoutOthersWork(cluster: Cluster): Promise<Node[]> {
  const present = await cluster.list(nodes);
  const known = lastUndisturbed.get(cluster.identity);
  const seen = present.flatMap((node) => {
    const former = known?.get(node.metadata.name);
    if (known && !former && isContested(newNodes)) return [];
    return former && isContested(keepNode(node.metadata.name)) ? [former] : [node];
  });
  // What a check's body sees may be its own work, and is no reference for the others.
  if (!currentScope().writer)
    lastUndisturbed.set(cluster.identity, new Map(seen.map((node) => [node.metadata.name, node])));
  return seen;
}

/** Keeps a pod to these nodes. A term on a field takes only one value. */
export function affinityTo(names: string[]): NonNullable<PodSpec['affinity']> {
  const nodeSelectorTerms = names.map((name) => ({
    matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }],
  }));
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

/** Undefined for a pod that might land on any node. */
function hostsOf(spec: PodSpec | undefined): string[] | undefined {
  if (spec?.nodeName) return [spec.nodeName];
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const named = terms?.map(
    ({ matchFields }) => matchFields?.find(({ key, operator }) => key === 'metadata.name' && operator === 'In')?.values,
  );
  return named?.every((names) => names !== undefined) ? named.flat() : undefined;
}

export const claims: ClaimRule[] = [
  ...podMakers.map((kind) =>
    claimsOn(kind, ({ inside, contained, after }) => {
      if (!inside || !contained) return undefined;
      return after ? (hostsOf(podSpecOf(kind, after))?.map(keepNode) ?? [calm]) : [];
    }),
  ),
  claimsOn(nodes, ({ subject, before, disturbs }) => {
    if (!before || (disturbs && isControlPlane(before))) return undefined;
    return disturbs ? takingOut(subject.name) : [ownNode(subject.name)];
  }),
];
