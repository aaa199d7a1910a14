// The premises that most checks need.
import { show } from '../scenario/expectations.ts';
import { premise, type Premise } from '../scenario/premise.ts';
import { isRecord } from '../settings/sources.ts';
import { describePath, includesAll, valueAt, type Json, type Path } from './change/json.ts';
import type { Cluster } from './cluster.ts';
import { ignoring, type Api } from './connection/api.ts';
import { asServed } from './discovery.ts';
import { internal } from './internal.ts';
import { nameOf, pathOf, type Kind, type KubeObject, type Name } from './kinds.ts';

interface ManagedFields {
  manager?: string;
  time?: string;
  fieldsV1?: unknown;
}

/** The name under which the server files our own writes, from their User-Agent. */
export const ourManager = 'reverify';

/** With its managed fields, which other reads drop. */
async function fetchWhole(api: Api, kind: Kind, name: Name): Promise<KubeObject | undefined> {
  return api.json<KubeObject>({ method: 'GET', path: pathOf(await asServed(api, kind), name) }).catch(ignoring(404));
}

/** Those who have written the field, the latest first. */
export function writersIn(object: KubeObject | undefined, path: Path): string[] {
  const { managedFields = [] } = (object?.metadata ?? {}) as { managedFields?: ManagedFields[] };
  // An empty map owns all that is beneath it, and the items of a list are not told apart here.
  const owns = (fields: unknown, [key, ...deeper]: Path): boolean =>
    isRecord(fields) &&
    (typeof key !== 'string' || Object.keys(fields).length === 0 || owns(fields[`f:${key}`], deeper));
  const entries = managedFields
    .filter(({ fieldsV1 }) => owns(fieldsV1, path))
    .toSorted((one, other) => (other.time ?? '').localeCompare(one.time ?? ''));
  return [...new Set(entries.flatMap(({ manager }) => manager ?? []))];
}

function othersIn(object: KubeObject | undefined, path: Path): string {
  const managers = writersIn(object, path).filter((manager) => manager !== ourManager);
  return managers.length > 0 ? ` (field manager ${managers.join(', ')})` : '';
}

/** ` (field manager X)` for those besides reverify who have written the field, ready for a sentence. Else empty. */
export async function whoWrote(cluster: Cluster, kind: Kind, name: Name, path: Path): Promise<string> {
  const { api } = cluster[internal];
  return othersIn(await fetchWhole(api, kind, name), path);
}

/** `from X to Y` if the field no longer has the value that was sent. Keys that the server has added to a map do not count. */
export function driftOf(object: KubeObject, path: Path, sent: Json): string | undefined {
  const actual = valueAt(object, path);
  return includesAll(actual, sent) ? undefined : `from ${show(sent ?? undefined)} to ${show(actual ?? undefined)}`;
}

/**
 * The verdict rests on this object being there, with this value in the field; null is absence. Give the value that
 * was sent, so that a change on admission counts too. Keys that the server has added to a map do not.
 */
export function fieldPremise(cluster: Cluster, kind: Kind, name: Name, path: Path, expected: unknown): Premise {
  const { api } = cluster[internal];
  const [subject, field] = [`${kind.kind} ${nameOf(name)}`, describePath(path)];
  return premise(`${field} of ${subject} is as the check needs it`, async () => {
    const object = await fetchWhole(api, kind, name);
    if (!object || object.metadata.deletionTimestamp) return `${subject} was deleted by someone else.`;
    const drift = driftOf(object, path, expected as Json);
    if (!drift) return undefined;
    const culprit = othersIn(object, path) || ', or an admission webhook,';
    return `Someone else${culprit} changed it ${drift}.`;
  });
}
