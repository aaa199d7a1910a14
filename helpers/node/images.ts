import { defineKind, toDo, type Cluster, type KubeObject } from 'reverify';
import { currentScope, ignoring } from 'reverify/domain';

interface ImageStream extends KubeObject {
  status?: { tags?: { tag: string; items?: { dockerImageReference: string }[] | null }[] };
}

const imageStreams = defineKind<ImageStream>('image.openshift.io/v1', 'ImageStream');

export const toFindImage = toDo(['get'], imageStreams, { namespace: 'openshift' });

/** Remembered, since image streams are not served for a while after a single node's reboot. */
const found = new WeakMap<Cluster, string>();

/** An image with a shell. `tools` exists from 4.6. Before that there is `cli`, and on 3.11 the sample `httpd`. */
export async function clusterImage(cluster: Cluster): Promise<string | undefined> {
  for (const name of ['tools', 'cli', 'httpd']) {
    if (found.has(cluster)) break;
    const stream = await cluster.find(imageStreams, { namespace: 'openshift', name }).catch(ignoring(404));
    const image = stream?.status?.tags?.find(({ tag }) => tag === 'latest')?.items?.[0]?.dockerImageReference;
    if (image) found.set(cluster, image);
  }
  return found.get(cluster);
}

/** Left to itself, oc takes an image from the internet whenever it cannot read openshift/tools, and does not say so. */
export async function debugImage(cluster: Cluster): Promise<string | undefined> {
  return currentScope().settings.images.debug ?? (await clusterImage(cluster).catch(ignoring(403)));
}

export const noDebugImage =
  'The image stream openshift/tools gives no image, so oc debug takes its default one from the internet. Name another in the setting images.debug.';
