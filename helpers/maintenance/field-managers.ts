import type { Cluster } from '../../core/cluster/cluster.ts';
import { ignoring } from '../../core/cluster/connection/api.ts';
import type { Kind, KubeObject, Metadata } from '../../core/cluster/kinds.ts';
import { collectionUrl } from '../../core/cluster/listing.ts';
import { writersIn } from '../../core/cluster/premises.ts';

/**
 * Who had written the field as of that very version of the object. None where the field is absent, the server keeps
 * no managers, or the version is more than a few minutes old.
 */
export async function managersAt(
  { api }: Cluster,
  kind: Kind,
  { name, resourceVersion }: Metadata,
  path: string[],
): Promise<string[]> {
  // With a limit, a list is of exactly this version.
  const url = collectionUrl(kind, { name }, { resourceVersion, limit: '500' });
  const list = await api.json<{ items?: KubeObject[] | null }>({ method: 'GET', path: url }).catch(ignoring(410));
  const then = list?.items?.find(({ metadata }) => metadata.resourceVersion === resourceVersion);
  return writersIn(then, path);
}
