import { isDeepStrictEqual } from 'node:util';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import { isRecord } from '../../settings/sources.ts';
import { hasStatus, ignoring, type Api } from '../connection/api.ts';
import { nameOf, pathOf, type KubeObject } from '../kinds.ts';
import { runLabel, type Json, type Subject, type UndoStep } from './undo-step.ts';

// The raw writes. Each is safe to send twice, and none overwrites what it has not just read.

export type Field = Pick<Extract<UndoStep, { action: 'revert' }>, 'subject' | 'uid' | 'path' | 'parentsMade'>;

const conflictsTolerated = 20;

export function describeSubject(subject: Subject): string {
  return `${subject.kind} ${nameOf(subject)}`;
}

export function fetchSubject<T extends KubeObject>(api: Api, subject: Subject): Promise<T | undefined> {
  return api.json<T>({ method: 'GET', path: pathOf(subject, subject) }).catch(ignoring(404));
}

export function isFromRun(object: KubeObject | undefined, runId: string): object is KubeObject {
  return object?.metadata.labels?.[runLabel] === runId;
}

/** Null where the field is absent. */
export function valueAt(object: unknown, path: string[]): Json {
  return (path.reduce(
    (outer, key) => (isRecord(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined),
    object,
  ) ?? null) as Json;
}

/** Whether `actual` has all that `wanted` has. Servers add defaults to what is written. */
export function includesAll(actual: Json | undefined, wanted: Json): boolean {
  if (Array.isArray(actual) && Array.isArray(wanted))
    return actual.length === wanted.length && wanted.every((item, index) => includesAll(actual[index], item));
  if (isRecord(actual) && isRecord(wanted))
    return Object.entries(wanted).every(([key, value]) => includesAll(actual[key], value));
  return actual === wanted;
}

/** The merge patch that turns the field's present value into the new one. */
export function mergePatch(path: string[], present: Json, value: Json): Record<string, Json> {
  const replacing = (from: Json | undefined, to: Json): Json => {
    if (!isRecord(from) || !isRecord(to)) return to;
    return Object.fromEntries(
      Object.keys({ ...from, ...to }).map((key) => [key, replacing(from[key], to[key] ?? null)]),
    );
  };
  return path.reduceRight((inner, key) => ({ [key]: inner }), replacing(present, value)) as Record<string, Json>;
}

export async function createOnce<T extends KubeObject>(
  api: Api,
  subject: Subject,
  body: KubeObject,
  runId: string,
): Promise<T> {
  const path = `${pathOf(subject, { namespace: subject.namespace })}?fieldValidation=Strict`;
  const created = await here().scope.finishFirst(api.json<T>({ method: 'POST', path, body }).catch(ignoring(409)));
  const object = created ?? (await fetchSubject<T>(api, subject));
  if (!isFromRun(object, runId))
    throw new Inconclusive(`${describeSubject(subject)} exists already, and is not this run's.`);
  return object;
}

/** Deletes the object only if it carries the run's label. Returns whether there was such an object. */
export async function deleteOwn(api: Api, subject: Subject, runId: string): Promise<boolean> {
  const object = await fetchSubject(api, subject);
  if (!isFromRun(object, runId)) return false;
  if (object.metadata.deletionTimestamp) return true;
  const body = { preconditions: { uid: object.metadata.uid }, propagationPolicy: 'Background' };
  await here().scope.finishFirst(
    api.json({ method: 'DELETE', path: pathOf(subject, subject), body }).catch(ignoring(404, 409)),
  );
  return true;
}

function outermostToRemove(object: KubeObject, path: string[], parentsMade = 0): string[] {
  const parent = path.slice(0, -1);
  const goesToo =
    parentsMade > 0 &&
    parent.length > 0 &&
    Object.keys(valueAt(object, parent) ?? {}).every((key) => key === path.at(-1));
  return goesToo ? outermostToRemove(object, parent, parentsMade - 1) : path;
}

/** Sets a field to what `decide` makes of its present value. Returns undefined if that very object has gone. */
export async function rewriteField<T extends KubeObject>(
  api: Api,
  { subject, uid, path, parentsMade }: Field,
  decide: (present: Json) => Json,
  dryRun = false,
): Promise<T | undefined> {
  const url = `${pathOf(subject, subject)}?fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
  for (let conflicts = 0; ; conflicts++) {
    const object = await fetchSubject<T>(api, subject);
    if (object?.metadata.uid !== uid) return undefined;
    const present = valueAt(object, path);
    const value = decide(present);
    const target = value === null ? outermostToRemove(object, path, parentsMade) : path;
    if (isDeepStrictEqual(value, valueAt(object, target))) return object;
    const patch = mergePatch(target, present, value);
    const body = {
      ...patch,
      metadata: { ...(patch.metadata as object), resourceVersion: object.metadata.resourceVersion },
    };
    try {
      return await here().scope.finishFirst(api.json<T>({ method: 'PATCH', path: url, body }));
    } catch (error) {
      if (!hasStatus(error, 404, 409) || conflicts === conflictsTolerated) throw error;
    }
  }
}
