import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import { hasStatus, ignoring, type Api } from '../connection/api.ts';
import { nameOf, pathOf, type KubeObject, namespaces, type Kind, type Name } from '../kinds.ts';
import { runLabel, type Subject, projectMark, projectMarkKey } from './undo-step.ts';

// The raw writes. Each is safe to send twice, and none overwrites what it has not just read.

export const conflictsTolerated = 20;

export function subjectOf({ apiVersion, kind, plural }: Kind, { name, namespace }: Name): Subject {
  return { apiVersion, kind, plural, name, ...(namespace && { namespace }) };
}

export function describeSubject(subject: Subject): string {
  return `${subject.kind} ${nameOf(subject)}`;
}

export function fetchSubject<T extends KubeObject>(api: Api, subject: Subject): Promise<T | undefined> {
  return api.json<T>({ method: 'GET', path: pathOf(subject, subject) }).catch(ignoring(404));
}

export function isFromRun(object: KubeObject | undefined, runId: string): object is KubeObject {
  if (object?.metadata.labels?.[runLabel] === runId) return true;
  return (
    object?.kind === namespaces.kind && !!object.metadata.annotations?.[projectMarkKey]?.includes(projectMark(runId))
  );
}

/** What lies in a namespace of the run is the run's, whoever made it. */
export async function isOwn(api: Api, object: KubeObject, runId: string): Promise<boolean> {
  const { namespace: name } = object.metadata;
  if (isFromRun(object, runId) || name === undefined) return isFromRun(object, runId);
  return isFromRun(await fetchSubject(api, { ...namespaces, name }).catch(ignoring(403)), runId);
}

export async function createOnce<T extends KubeObject>(
  api: Api,
  subject: Subject,
  body: KubeObject,
  runId: string,
): Promise<T> {
  const path = `${pathOf(subject, { namespace: subject.namespace })}?fieldValidation=Strict`;
  const created = await here().scope.finishFirst(api.json<T>({ method: 'POST', path, body }).catch(ignoring(409)));
  if (created) return created;
  const object = await fetchSubject<T>(api, subject);
  if (!isFromRun(object, runId))
    throw new Inconclusive(`${describeSubject(subject)} exists already, and is not this run's.`);
  return object;
}

/** Deletes this very object, and no successor of the same name. */
export async function deleteObject(api: Api, subject: Subject, { metadata }: KubeObject): Promise<void> {
  if (metadata.deletionTimestamp) return;
  const body = { preconditions: { uid: metadata.uid }, propagationPolicy: 'Background' };
  await here().scope.finishFirst(
    api.json({ method: 'DELETE', path: pathOf(subject, subject), body }).catch(ignoring(404, 409)),
  );
}

/** Sends the merge patch that `patchFor` makes for the object as it is now. Returns undefined if that very object has gone. */
export function patchObject<T extends KubeObject>(
  api: Api,
  { subject, uid }: { subject: Subject; uid: string },
  patchFor: (object: T) => object | Promise<object>,
): Promise<T | undefined> {
  return despiteConflicts([404, 409], async () => {
    const object = await fetchSubject<T>(api, subject);
    if (object?.metadata.uid !== uid) return undefined;
    const patch = await patchFor(object);
    return Object.keys(patch).length === 0 ? object : sendPatch(api, subject, object, patch, false);
  });
}

/** Starts again while these statuses say that someone else came between the read and the write. */
export async function despiteConflicts<T>(statuses: number[], attempt: (conflicts: number) => Promise<T>): Promise<T> {
  for (let conflicts = 0; ; conflicts++) {
    try {
      return await attempt(conflicts);
    } catch (error) {
      if (!hasStatus(error, ...statuses) || conflicts === conflictsTolerated) throw error;
    }
  }
}

/** Refused with 409 if the object has changed since it was read. */
export function sendPatch<T extends KubeObject>(
  api: Api,
  subject: Subject,
  { metadata: { resourceVersion } }: T,
  patch: { metadata?: object },
  dryRun: boolean,
): Promise<T> {
  const path = `${pathOf(subject, subject)}?fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
  const body = { ...patch, metadata: { ...patch.metadata, resourceVersion } };
  return here().scope.finishFirst(api.json<T>({ method: 'PATCH', path, body }));
}
