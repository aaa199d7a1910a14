import { Inconclusive, isTrue, NotApplicable, pods, type Cluster, type Pod } from 'reverify';
import { nameOf } from 'reverify/domain';
import { hasEnded } from 'reverify/node';
import { generations, type Generation, type NodeMaintenance } from './kinds.ts';

export async function servedGeneration(cluster: Cluster): Promise<Generation> {
  for (const generation of generations) if (await cluster.serves(generation.kind)) return generation;
  throw new NotApplicable('The Node Maintenance Operator is not installed: no API group serves NodeMaintenance.');
}

/** None is no proof of absence: the operator may run outside the cluster, or under other labels. */
export async function operatorPods(cluster: Cluster, { podLabels }: Generation): Promise<Pod[]> {
  const found = await cluster.list(pods, { labels: podLabels });
  return found.filter((pod) => !pod.metadata.deletionTimestamp && !hasEnded(pod));
}

export function requireOneReady(found: Pod[]): void {
  const [first] = found;
  if (first && !found.some((pod) => isTrue(pod, 'Ready')))
    throw new Inconclusive(`The Node Maintenance Operator is down: pod ${nameOf(first.metadata)} is not Ready.`);
}

export function describeRival({ metadata, spec }: Pick<NodeMaintenance, 'metadata' | 'spec'>): string {
  return `Another maintenance is under way: NodeMaintenance ${metadata.name} on ${spec.nodeName}. The operator makes them take turns.`;
}
