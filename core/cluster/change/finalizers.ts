// No controller takes off a finalizer that a spec has made up, so cleanup does.
import { isRecord } from '../../settings/sources.ts';
import type { Cluster } from '../cluster.ts';
import { ignoring } from '../connection/api.ts';
import { discoverKinds } from '../discovery.ts';
import { allDomains } from '../domains.ts';
import { internal } from '../internal.ts';
import type { KubeObject } from '../kinds.ts';
import { valueAt } from './json.ts';
import { patchObject, subjectOf } from './object-writes.ts';
import type { Subject } from './undo-step.ts';

/** Those in templates too, which pass to what is made from them. */
function finalizersIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = isRecord(value) ? valueAt(value, ['metadata', 'finalizers']) : null;
  return [
    ...(Array.isArray(own) ? own.filter((name) => typeof name === 'string') : []),
    ...Object.values(value).flatMap(finalizersIn),
  ];
}

export function finalizersAdded(before: KubeObject | undefined, after: KubeObject | undefined): string[] {
  const had = finalizersIn(before);
  const ofControllers = allDomains().flatMap(({ finalizers = [] }) => finalizers);
  return [...new Set(finalizersIn(after))].filter(
    (name) =>
      !had.includes(name) &&
      !ofControllers.some((names) => (typeof names === 'string' ? names === name : names.test(name))),
  );
}

/** Takes them off one of the run's objects, and off all that is in it if it is a namespace. */
export async function removeFinalizers(
  cluster: Cluster,
  subject: Subject,
  object: KubeObject,
  names: string[],
): Promise<void> {
  const release = async (held: Subject, { metadata: { uid = '', finalizers = [] } }: KubeObject): Promise<void> => {
    if (!finalizers.some((name) => names.includes(name))) return;
    await patchObject(cluster[internal].api, { subject: held, uid }, ({ metadata }) => ({
      metadata: { finalizers: metadata.finalizers?.filter((name) => !names.includes(name)) ?? null },
    }));
  };
  await release(subject, object);
  if (subject.plural !== 'namespaces') return;
  for (const kind of (await discoverKinds(cluster[internal].api)).kinds.filter(({ namespaced }) => namespaced)) {
    const items = await cluster.list(kind, { namespace: subject.name }).catch(ignoring(403, 404, 405));
    for (const item of items ?? []) await release(subjectOf(kind, item.metadata), item);
  }
}
