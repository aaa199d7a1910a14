import type { Cluster, Kind, KubeObject } from 'reverify';
import { collectionUrl, ignoring, writersIn, type Metadata } from 'reverify/domain';

/**
 * Who had written the field as of that very version of the object. None where the field is absent, the server keeps
 * no managers, or the version is more than a few minutes old.
 */
export async function managersAt(
  cluster: Cluster,
  kind: Kind,
  { name, resourceVersion }: Metadata,
  path: string[],
): Promise<string[]> {
  // With a limit, a list is of exactly this version.
  const url = collectionUrl(kind, { name }, { resourceVersion, limit: '500' });
  const list = JSON.parse((await cluster.read(url).catch(ignoring(410))) ?? '{}') as { items?: KubeObject[] | null };
  const then = list.items?.find(({ metadata }) => metadata.resourceVersion === resourceVersion);
  return writersIn(then, path);
}
