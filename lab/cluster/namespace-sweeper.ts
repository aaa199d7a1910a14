import { ignoring, type Api } from '../api/client.ts';
import { namespaces, pods } from '../api/kinds.ts';
import { WorkQueue } from '../api/work-queue.ts';

interface Resource {
  name: string;
  namespaced: boolean;
  verbs: string[];
}

async function collectionsIn(api: Api, namespace: string): Promise<string[]> {
  const { groups } = await api.request<{ groups: { preferredVersion: { groupVersion: string } }[] }>('GET', '/apis');
  const roots = ['/api/v1', ...groups.map(({ preferredVersion }) => `/apis/${preferredVersion.groupVersion}`)];
  const found = await Promise.all(
    roots.map(async (root) =>
      (await api.request<{ resources: Resource[] }>('GET', root)).resources
        .filter(({ namespaced, verbs }) => namespaced && verbs.includes('list') && verbs.includes('delete'))
        .map(({ name }) => `${root}/namespaces/${namespace}/${name}`),
    ),
  );
  return found.flat();
}

/** Deletes what a collection holds, and says whether it was empty already. */
async function sweep(api: Api, collection: string): Promise<boolean> {
  type Items = { items: { metadata: { name: string; deletionTimestamp?: string } }[] };
  const { items } = await api.request<Items>('GET', collection);
  // At once: in turn, each would queue behind the requests of a large pool that is rolling back.
  const names = items.filter(({ metadata }) => !metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
  await Promise.all(names.map((name) => api.request('DELETE', `${collection}/${name}`).catch(ignoring(404))));
  return items.length === 0;
}

/** Empties and removes deleted namespaces at once. The real controller waits 5 s, then half a pod's grace period. */
export async function sweepNamespaces(api: Api): Promise<void> {
  const [view, podView] = await Promise.all([api.watch(namespaces), api.watch(pods)]);
  const queue: WorkQueue = new WorkQueue(console.error, async (name) => {
    const namespace = view.get(name);
    if (!namespace?.metadata.deletionTimestamp) return;
    const collections = await collectionsIn(api, name);
    const empty = await Promise.all(collections.map((collection) => sweep(api, collection)));
    const again = await Promise.all(collections.filter((_, at) => !empty[at]).map((left) => sweep(api, left)));
    if (!again.every(Boolean)) return queue.add(name, 1000);
    await api.replace({ ...namespace, spec: { finalizers: [] } }, 'finalize').catch(ignoring(404));
  });
  view.onChange(({ metadata }, { previous }) => {
    if (metadata.deletionTimestamp && !previous?.metadata.deletionTimestamp) queue.add(metadata.name);
  });
  podView.onChange(({ metadata }, { deleted }) => deleted && queue.add(metadata.namespace ?? ''));
}
