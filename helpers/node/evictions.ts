// Which pods come back after an eviction, and which are lost.
import { pods, type Cluster, type Pod } from 'reverify';
import { ignoring, nameOf } from 'reverify/domain';
import { hasEnded, isDrained } from './node-state.ts';

/** A controller brings it back, or there is nothing left to lose. */
export function isExpendable(pod: Pod): boolean {
  const { deletionTimestamp, ownerReferences = [] } = pod.metadata;
  // OLM replaces its catalog pods, but did not mark itself as their controller before 2023.
  const isControlled = ownerReferences.some(({ controller, kind }) => controller || kind === 'CatalogSource');
  return (isControlled && !holdsImages(pod)) || !isDrained(pod) || hasEnded(pod) || !!deletionTimestamp;
}

/** Test clusters without storage keep the registry's images in its pod. */
function holdsImages({ metadata, spec }: Pod): boolean {
  const isInPod = spec?.volumes?.some(({ name, emptyDir }) => name === 'registry-storage' && emptyDir);
  return metadata.namespace === 'openshift-image-registry' && !!isInPod;
}

export function podsOn(cluster: Cluster, node: string): Promise<Pod[]> {
  return cluster.list(pods, { fields: `spec.nodeName=${node}` });
}

/** The first of these that is someone else's and would be lost, as words that follow "has" or "evicts". */
export async function lossAmong(cluster: Cluster, evicted: Pod[]): Promise<string | undefined> {
  for (const pod of evicted) {
    if (!isExpendable(pod) && !(await cluster.owns(pod)))
      return `pod ${nameOf(pod.metadata)}, which ${holdsImages(pod) ? "holds the registry's images" : 'no controller would replace'}`;
  }
  return undefined;
}

/** The same for a node's pods. Where those may not be read, any could be lost. */
export async function lossOn(
  cluster: Cluster,
  node: string,
  isEvicted: (pod: Pod) => boolean = () => true,
): Promise<string | undefined> {
  const present = await podsOn(cluster, node).catch(ignoring(403));
  return present ? lossAmong(cluster, present.filter(isEvicted)) : 'pods that this user may not see';
}
