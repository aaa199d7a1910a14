import { disturbance, wholeCluster } from '../../scenario/claims.ts';
import { withoutReads } from '../../scenario/findings.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { servedResource } from '../discovery.ts';
import { internal } from '../internal.ts';
import { groupOf, namespaces, resourceOf, type Kind, type KubeObject, type Name } from '../kinds.ts';
import { batchLabel, batchOf } from './batches.ts';
import { reachOf, refuseWrite, requireConsent, type Reach } from './consent.ts';
import { editsBetween } from './edits.ts';
import { effectsOf, isOrdinary, type Effect, type Write } from './effects.ts';
import { finalizersAdded } from './finalizers.ts';
import { describePath } from './json.ts';
import { describeSubject, fetchSubject, isFromRun, subjectOf } from './object-writes.ts';
import { recordUndo, type Recorded } from './recording.ts';
import { isWritable, marksAsRun, type Edit, type NewUndoStep, type Settle } from './undo-step.ts';
import { isVirtual } from './virtual.ts';
import { claimsFor } from './write-claims.ts';

export interface Passage extends Omit<Write, 'ours' | 'inside'> {
  /** For an edit, if the difference between `before` and `after` does not say it well. */
  edits?: Edit[];
  /** Why it can have no undo, where only the caller knows. Completes "This check ...". */
  noUndo?: string;
  settle?: Settle;
  /** What `isOwnNamespace` has just said of the subject's namespace, if the caller has asked. */
  inside?: boolean;
  /** For a creation: the caller will put the object in the `batch` that it is given. */
  takesBatch?: boolean;
}

/** Whether the running check has made this namespace. Its ledger step alone could be about someone else's. */
export async function isOwnNamespace(cluster: Cluster, name: string | undefined): Promise<boolean> {
  const { api, ledger } = cluster[internal];
  const made = ledger.steps.filter(
    ({ subject, check }) => subject.plural === 'namespaces' && check === here().scope.writer?.check,
  );
  const isNamed = made.some(({ action, subject }) => action === 'delete' && subject.name === name);
  const batches = made.filter(({ action }) => action === 'sweep').map(({ id }) => String(id));
  if (name === undefined || (!isNamed && batches.length === 0)) return false;
  const namespace = await fetchSubject(api, { ...namespaces, name });
  return isFromRun(namespace, ledger.runId) && (isNamed || batches.includes(batchOf(namespace) ?? ''));
}

/** The one place that a spec's write passes before it is sent: it is refused, or its undo is put in the ledger. */
export async function passGate(cluster: Cluster, passage: Passage): Promise<Recorded> {
  const { ledger } = cluster[internal];
  const { subject, before, after, orphans, command } = passage;
  const { scope } = here();
  scope.signal.throwIfAborted();
  if (!scope.writer) throw new Error('A need only reads: change the cluster in the body of the check.');

  const inside = passage.inside ?? (await isOwnNamespace(cluster, subject.namespace));
  const ours = inside || !before || isFromRun(before, ledger.runId);
  const write: Write = { subject, before, after, ours, inside, orphans, command };
  const edits = before && after ? (passage.edits ?? editsBetween(before, after)) : [];
  if (!inside) requireMarksKept(write, edits, ledger.runId);

  const noUndo = passage.noUndo ?? (await whyNoUndo(write, edits, cluster));
  const changesNothing = before && after && edits.length === 0 && !command && !noUndo;
  const effects: Effect[] = changesNothing
    ? [{ contained: true }]
    : await withoutReads(() => effectsOf(write, cluster));
  if (noUndo) effects.push({ permanent: noUndo, undo: false });
  const reach = reachOf(write, effects);
  requireConsent(subject, reach);
  takeClaims(write, effects, reach);

  const steps = undoStepsFor(write, edits, effects, passage.settle);
  const recorded = await recordUndo(
    cluster,
    subject,
    steps,
    passage.takesBatch && !inside && subject.plural !== 'secrets',
  );
  if (reach.is === 'contained') return recorded;
  if (command || reach.is === 'permanent' || effects.some(({ unrepeatable }) => unrepeatable))
    scope.unrepeatable ??= reach.does;
  if (reach.is === 'disruptive') return recorded;
  const change = `${scope.writer.check}: it ${reach.does}.`;
  ledger.permanentChanges.push(change);
  return {
    ...recorded,
    retract: () => (ledger.permanentChanges.splice(ledger.permanentChanges.lastIndexOf(change), 1), recorded.retract()),
  };
}

/** Before something is run in a pod or on a node. In the check's own namespace it needs nothing. */
export async function passCommand(cluster: Cluster, kind: Kind, name: Name): Promise<void> {
  const subject = subjectOf(kind, name);
  if (await isOwnNamespace(cluster, subject.namespace)) return;
  const object: KubeObject = (await fetchSubject(cluster[internal].api, subject)) ?? { ...kind, metadata: name };
  await passGate(cluster, { subject, before: object, after: object, command: true, inside: false });
}

/** Cleanup tells the run's objects by these labels. */
function requireMarksKept({ subject, before, after, ours }: Write, edits: Edit[], runId: string): void {
  if (!after) return;
  if (ours ? !isFromRun(after, runId) : edits.some(marksAsRun))
    refuseWrite(subject, "the run's label on it may not be changed");
  if (ours && before && batchOf(before) !== batchOf(after))
    refuseWrite(subject, `its label ${batchLabel} may not be changed`);
}

async function whyNoUndo(write: Write, edits: Edit[], cluster: Cluster): Promise<string | undefined> {
  const { api } = cluster[internal];
  const { subject, before, ours, inside } = write;
  if (inside) return undefined;
  const advice = groupOf(subject) === 'image.openshift.io' ? ' (an edit of the ImageStream itself can be undone)' : '';
  if (isVirtual(subject) || (!before && (await servedResource(api, subject))?.verbs?.includes('delete') === false))
    return `writes ${describeSubject(subject)}, which acts on other objects at once${advice}`;
  if (write.orphans) return `deletes ${describeSubject(subject)} and leaves what it owns behind`;
  const edit = ours ? undefined : edits.find(({ path }) => !isWritable(path));
  return edit && `changes ${describePath(edit.path)} of ${describeSubject(subject)}, which cleanup never writes`;
}

function takeClaims(write: Write, effects: Effect[], reach: Reach): void {
  const { scope } = here();
  const contained = reach.is === 'contained';
  const claims =
    reach.is === 'permanent'
      ? [wholeCluster]
      : claimsFor({ ...write, contained, disturbs: effects.some(({ disturbs }) => disturbs) });
  try {
    scope.hold?.take(contained ? claims : [...claims, disturbance]);
  } catch (error) {
    scope.refuse(error as Error);
  }
}

function undoStepsFor(write: Write, edits: Edit[], effects: Effect[], settle: Settle | undefined): NewUndoStep[] {
  const { subject, before, after, ours, inside } = write;
  const settles = effects.flatMap((effect) => effect.settles ?? []).filter(({ name }) => name !== settle?.name);
  const common = { subject, settle, ...(settles.length > 0 && { settles }) };
  const hasWaits = !!settle || settles.length > 0;
  const isUndone = effects.every(({ permanent, undo = ours, transient }) => !transient && (!permanent || undo));

  // What is ours needs no more than its removal, unless a spec wants to wait after this very edit is undone.
  if (isUndone && edits.length > 0 && (!ours || settle)) {
    const stepwise = effects.some((effect) => effect.stepwise) || undefined;
    return [{ action: 'edit', ...common, uid: before?.metadata.uid ?? '', edits, stepwise }];
  }
  if (!isUndone || !ours) return hasWaits ? [{ action: 'wait', ...common }] : [];

  const finalizers = finalizersAdded(before, after);
  // An operator's object goes before the namespace, in which that operator may run.
  const goesWithNamespace = inside && isOrdinary(resourceOf(subject));
  const holder = inside ? { ...namespaces, name: subject.namespace ?? '' } : subject;
  return [
    ...(hasWaits || (!before && !goesWithNamespace) ? [{ action: 'delete' as const, ...common }] : []),
    ...(finalizers.length > 0 ? [{ action: 'delete' as const, subject: holder, finalizers }] : []),
  ];
}
