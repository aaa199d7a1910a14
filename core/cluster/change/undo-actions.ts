// The writes that undo a step.
import { show } from '../../scenario/expectations.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { eventually } from '../../scenario/repeat.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { inServedVersion } from '../discovery.ts';
import { internal } from '../internal.ts';
import { done, pending } from '../observe/wait.ts';
import { denialOf } from './admission.ts';
import { mayBeShown } from './commands.ts';
import { rewound } from './edits.ts';
import { effectsByKind } from './effects.ts';
import { removeFinalizers } from './finalizers.ts';
import { describePath, patchBetween, type Json } from './json.ts';
import { editsOf, RefusedUndo } from './kept-edits.ts';
import {
  deleteObject,
  describeSubject,
  fetchSubject,
  isFromRun,
  isOwn,
  patchObject,
  subjectOf,
} from './object-writes.ts';
import { runLabel, type Edit, type EditStep, type Subject, type UndoStep } from './undo-step.ts';

/** Deleting it has come to harm someone. It keeps the run's label, so `restore` finds it again. */
export class KeptObject extends RefusedUndo {}

/** For an object that is given up: `restore` no longer takes it for a leftover. */
export async function disown(cluster: Cluster, subject: Subject, runId: string): Promise<void> {
  const { api } = cluster[internal];
  const object = await fetchSubject(api, subject);
  if (!isFromRun(object, runId)) return;
  const patch = { metadata: { labels: { [runLabel]: null } } };
  await denialOf(patchObject(api, { subject, uid: object.metadata.uid ?? '' }, () => patch));
}

/** Returns false if the name is someone else's. */
export async function remove(
  cluster: Cluster,
  step: Extract<UndoStep, { action: 'delete' }>,
  runId: string,
): Promise<boolean> {
  const { api, ledger } = cluster[internal];
  const { commands } = cluster;
  const subject = await inServedVersion(api, step.subject);
  const object = await fetchSubject(api, subject);
  if (!object) return true;
  // Someone's object that the check has deleted, for a controller to replace, may still be on its way out.
  if (!(await isOwn(api, object, runId))) return !!object.metadata.deletionTimestamp;

  const effects = await effectsByKind({ subject, before: object, ours: true, inside: false }, cluster);
  const harm = object.metadata.deletionTimestamp ? undefined : effects.find(({ permanent }) => permanent)?.permanent;
  if (harm && !here().scope.settings.disposable)
    throw new KeptObject(`${describeSubject(subject)} is left in place, since deleting it ${harm}.`);
  if (harm) ledger.permanentChanges.push(`Cleanup ${harm}.`);

  const dependents = effects.flatMap((effect) => effect.dependents ?? []);
  const all = [{ kind: subject, object }, ...dependents].map(({ kind, object }) => ({
    subject: subjectOf(kind, object.metadata),
    object,
  }));
  for (const one of all) {
    recordCommand('equivalent', commands.delete(one.subject));
    await deleteObject(api, one.subject, one.object);
  }
  // Those that the spec added inside its namespace are on that namespace's step, which comes later.
  const finalizers = [
    step,
    ...ledger.steps.filter(({ subject: { plural, name } }) => plural === 'namespaces' && name === subject.namespace),
  ].flatMap((one) => (one.action === 'delete' && one.finalizers) || []);
  if (finalizers.length > 0) await removeFinalizers(cluster, subject, object, finalizers);
  for (const one of all) await gone(cluster, one.subject, one.object.metadata.uid);
  return true;
}

async function gone(cluster: Cluster, subject: Subject, uid: string | undefined): Promise<void> {
  // A Secret is never watched, since what is watched goes into reports.
  if (subject.plural === 'secrets') {
    const isGone = async (): Promise<true> => {
      if ((await fetchSubject(cluster[internal].api, subject))?.metadata.uid !== uid) return true;
      throw new Inconclusive(`${describeSubject(subject)} has not gone.`);
    };
    return void (await eventually(isGone, { within: 'deletion' }));
  }
  return cluster.waitForObject(subject, subject, {
    who: describeSubject(subject),
    to: 'go away',
    deadline: 'deletion',
    blame: 'cluster',
    until: (object) => {
      if (!object || object.metadata.uid !== uid) return done();
      const finalizers = object.metadata.finalizers ?? [];
      return pending(finalizers.length > 0 ? `held by the finalizer ${finalizers.join(', ')}` : 'being deleted');
    },
  });
}

/** Returns a sentence for each field that someone else has changed, which is left alone. */
export async function putBack(cluster: Cluster, step: EditStep, runId: string): Promise<string[]> {
  const { api } = cluster[internal];
  const { commands } = cluster;
  const [subject, edits] = [await inServedVersion(api, step.subject), await editsOf(cluster, step)];
  commands.undo(step, runId).forEach((line) => recordCommand('equivalent', line));
  const conflicts = new Set<string>();
  const noteConflict = ({ path, before }: Edit, present: Json): void => {
    const isShown = !step.keptIn && mayBeShown(path, before) && mayBeShown(path, present);
    const fate = isShown
      ? `it is left at ${show(present ?? undefined)}, and was ${show(before ?? undefined)} before the run`
      : 'it is left as they set it';
    conflicts.add(`Someone else changed ${describePath(path)} of ${describeSubject(subject)}; ${fate}.`);
  };
  await patchObject(
    api,
    { subject, uid: step.uid },
    (object) => patchBetween(object, rewound(object, edits, noteConflict)) as object,
  );
  return [...conflicts];
}
