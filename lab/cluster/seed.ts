import { ignoring, type Api } from '../api/client.ts';
import { keyOf, namespaces, type Manifest } from '../api/kinds.ts';

async function createWithStatus(api: Api, { status, ...object }: Manifest): Promise<void> {
  try {
    await api.create(object);
    if (status) await api.patch(object, { status }, 'status');
  } catch (error) {
    throw new Error(`Cannot create ${object.kind} ${keyOf(object)}: ${(error as Error).message}`, { cause: error });
  }
}

/** Creates objects with their status. A namespace that is not among them is made, and is privileged. */
export async function seed(api: Api, objects: Manifest[]): Promise<void> {
  const isNamespace = ({ kind }: Manifest): boolean => kind === namespaces.kind;
  await Promise.all(objects.filter(isNamespace).map((object) => createWithStatus(api, object)));
  const labels = { 'pod-security.kubernetes.io/enforce': 'privileged' };
  const needed = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
  await Promise.all(
    [...needed].map((name) => api.create({ ...namespaces, metadata: { name, labels } }).catch(ignoring(409))),
  );
  await Promise.all(objects.filter((object) => !isNamespace(object)).map((object) => createWithStatus(api, object)));
}
