import type { Api } from './connection/api.ts';
import { pathOf, type Kind, type KubeObject, type Query } from './kinds.ts';

interface Page<T> {
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

export function collectionUrl(
  kind: Kind,
  { name, namespace, labels, fields }: Query,
  more: Record<string, string | undefined>,
): string {
  const fieldSelector = [name && `metadata.name=${name}`, fields].filter(Boolean).join(',');
  const parameters = Object.entries({ labelSelector: labels, fieldSelector, ...more }).filter(
    (entry): entry is [string, string] => !!entry[1],
  );
  return `${pathOf(kind, { namespace })}?${new URLSearchParams(parameters).toString()}`;
}

/** Adds the kind, which list items lack, and drops the bulky fields that nothing reads. */
export function tidy<T extends KubeObject>({ apiVersion, kind }: Kind<T>, object: T): T {
  const bulky = object as { metadata: { managedFields?: unknown }; status?: { images?: unknown } };
  delete bulky.metadata.managedFields;
  if (kind === 'Node') delete bulky.status?.images;
  return Object.assign({ apiVersion, kind }, object);
}

export async function listAll<T extends KubeObject>(
  api: Api,
  kind: Kind<T>,
  query: Query,
): Promise<{ items: T[]; resourceVersion: string }> {
  const items: T[] = [];
  let page: Page<T> | undefined;
  do {
    page = await api.json<Page<T>>({
      method: 'GET',
      path: collectionUrl(kind, query, { limit: '100', continue: page?.metadata.continue }),
    });
    items.push(...(page.items ?? []).map((item) => tidy(kind, item)));
  } while (page.metadata.continue);
  return { items, resourceVersion: page.metadata.resourceVersion };
}
