import type { Cluster } from '../cluster/cluster.ts';
import { valueAt } from '../cluster/change/json.ts';
import { ignoring } from '../cluster/connection/api.ts';
import type { Kind, Metadata } from '../cluster/kinds.ts';
import { collectionUrl } from '../cluster/listing.ts';

type WithManagers = Metadata & { managedFields?: { manager?: string; fieldsV1?: unknown }[] };

export const ourManager = 'reverify';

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
  const list = await api
    .json<{ items?: { metadata: WithManagers }[] | null }>({ method: 'GET', path: url })
    .catch(ignoring(410));
  const then = list?.items?.find(({ metadata }) => metadata.resourceVersion === resourceVersion);
  const key = path.map((field) => `f:${field}`);
  return (then?.metadata.managedFields ?? []).flatMap(({ manager, fieldsV1 }) =>
    manager && valueAt(fieldsV1, key) !== null ? [manager] : [],
  );
}
