import { isDeepStrictEqual } from 'node:util';
import { show } from '../../scenario/expectations.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { messageOf, withDetails, listSome } from '../../scenario/outcomes.ts';
import { step } from '../../scenario/step.ts';
import type { Cluster } from '../cluster.ts';
import { configMaps } from '../kinds.ts';
import { done, pending } from '../observe/wait.ts';
import type { Sweep } from './batches.ts';
import { rewound } from './edits.ts';
import { removeFinalizers } from './finalizers.ts';
import { describePath, includesAll, patchBetween, type Json } from './json.ts';
import { ledgerRunLabel } from './ledger-format.ts';
import { deleteObject, describeSubject, fetchSubject, isOwn, patchObject, rewriteField } from './object-writes.ts';
import { settled } from './settle.ts';
import { sweep } from './sweep.ts';
import type { Edit, NewUndoStep, Settle, Subject, UndoStep } from './undo-step.ts';

type StepTo<Action> = Extract<UndoStep, { action: Action }>;

export interface UndoReport {
  /** Why steps could not be finished. */
  errors: string[];
  /** Values that someone else had changed, and that were left alone. */
  conflicts: string[];
}

/** The steps of one check, or without one all of them. */
export function stepsOf({ ledger }: Cluster, check?: string): UndoStep[] {
  return ledger.steps.filter((undoStep) => check === undefined || undoStep.check === check);
}

/** Undoes those steps, newest first. Cleanup after a check and `restore` are both this. */
export async function undo(cluster: Cluster, check?: string): Promise<UndoReport> {
  const report: UndoReport = { errors: [], conflicts: [] };
  const undoChain = async (chain: UndoStep[]): Promise<void> => {
    try {
      // From here on, taking one turn's steps out proves the lock for the next.
      await cluster.ledger.update();
      for (const turn of turnsOf(chain))
        await step(listSome(turn.map(describeStep), 3), () => takeTurn(cluster, turn, report));
    } catch (error) {
      // The steps beneath stay in the ledger: deleting a pool before its node has left would degrade the node.
      report.errors.push(messageOf(error));
    }
  };
  await Promise.all(byCheck(stepsOf(cluster, check).reverse()).flatMap(chainsOf).map(undoChain));
  return report;
}

/** Checks that were in flight together are undone together, unless they have written to the same object. */
function byCheck(steps: UndoStep[]): UndoStep[][] {
  const leaders = new Map<string, string>();
  const leaderOf = (key: string): string => {
    const next = leaders.get(key) ?? key;
    return next === key ? key : leaderOf(next);
  };
  const checkOf = ({ check }: UndoStep): string => leaderOf(`check ${check}`);
  for (const undoStep of steps) leaders.set(leaderOf(describeSubject(undoStep.subject)), checkOf(undoStep));
  return [...new Set(steps.map(checkOf))].map((leader) => steps.filter((undoStep) => checkOf(undoStep) === leader));
}

/** Nothing outside a namespace of the run depends on it, so each is undone beside the rest. */
function chainsOf(steps: UndoStep[]): UndoStep[][] {
  const ownNamespaces = new Set(
    steps
      .filter(({ action, subject }) => action === 'delete' && subject.plural === 'namespaces')
      .map(({ subject }) => subject.name),
  );
  const homeOf = ({ action, subject }: UndoStep): string | undefined => {
    const name = subject.plural === 'namespaces' && action !== 'sweep' ? subject.name : subject.namespace;
    return name !== undefined && ownNamespaces.has(name) ? name : undefined;
  };
  return [...new Set(steps.map(homeOf))].map((home) => steps.filter((undoStep) => homeOf(undoStep) === home));
}

/** One step, or the batches that were open together. */
type Turn = [Exclude<UndoStep, Sweep>] | Sweep[];

function areSweeps(turn: Turn): turn is Sweep[] {
  return turn[0]?.action === 'sweep';
}

function turnsOf(chain: UndoStep[]): Turn[] {
  const turns: Turn[] = [];
  const latestOfCheck = new Map<string | undefined, Turn>();
  for (const undoStep of chain) {
    const latest = latestOfCheck.get(undoStep.check);
    if (undoStep.action === 'sweep' && latest && areSweeps(latest)) {
      latest.push(undoStep);
    } else {
      const turn = [undoStep] as Turn;
      turns.push(turn);
      latestOfCheck.set(undoStep.check, turn);
    }
  }
  return turns;
}

async function takeTurn(cluster: Cluster, turn: Turn, report: UndoReport): Promise<void> {
  await (areSweeps(turn) ? sweep(cluster, turn) : carryOut(cluster, turn[0], report));
  await cluster.ledger.update((steps) => steps.filter(({ id }) => !turn.some((undone) => undone.id === id)));
}

async function carryOut(cluster: Cluster, undoStep: Exclude<UndoStep, Sweep>, report: UndoReport): Promise<void> {
  const { api, ledger, commands } = cluster;
  let waits = waitsOf(undoStep);
  if (undoStep.action === 'delete') {
    // What the domains would wait for is about our object, and this name is someone else's.
    if ((await remove(cluster, undoStep)) === 'theirs') waits = waitsOf({ ...undoStep, settles: [] });
  } else {
    recordCommand('equivalent', commands.undo(undoStep, ledger.runId));
    const conflicts = new Set<string>();
    const noteConflict = (edit: Pick<Edit, 'path' | 'before'>, present: Json): void =>
      void conflicts.add(describeConflict(undoStep.subject, edit, present));
    await (undoStep.action === 'rewind'
      ? patchObject(
          api,
          undoStep,
          (object) => patchBetween(object, rewound(object, undoStep.edits, noteConflict)) as object,
        )
      : rewriteField(api, undoStep, (present) => formerValue(undoStep, present, noteConflict)));
    report.conflicts.push(...conflicts);
  }
  for (const wait of waits) await settled(cluster, wait);
}

function waitsOf({ settle, settles = [] }: UndoStep): Settle[] {
  return settle ? [settle, ...settles] : settles;
}

async function remove(cluster: Cluster, { subject, finalizers }: StepTo<'delete'>): Promise<'gone' | 'theirs'> {
  const object = await fetchSubject(cluster.api, subject);
  if (!object) return 'gone';
  // Someone's object that the check has deleted, for a controller to replace, may still be on its way out.
  if (!(await isOwn(cluster.api, object, cluster.runId))) return object.metadata.deletionTimestamp ? 'gone' : 'theirs';
  recordCommand('equivalent', cluster.commands.delete(subject));
  await deleteObject(cluster.api, subject, object);
  if (finalizers) await removeFinalizers(cluster, subject, object, finalizers);
  await gone(cluster, subject, object.metadata.uid);
  return 'gone';
}

function describeConflict(subject: Subject, { path, before }: Pick<Edit, 'path' | 'before'>, present: Json): string {
  const [left, was] = [present, before].map((value) => show(value ?? undefined));
  return `Someone else changed ${describePath(path)} of ${describeSubject(subject)}; it is left at ${left}, and was ${was} before the run.`;
}

function formerValue(
  undoStep: StepTo<'revert' | 'withdraw'>,
  present: Json,
  onConflict: (edit: StepTo<'revert'>, present: Json) => void,
): Json {
  if (undoStep.action === 'withdraw') {
    if (!Array.isArray(present)) return present;
    const rest = present.filter((item) => !includesAll(item, undoStep.item));
    return rest.length === 0 && present.length > 0 ? null : rest;
  }
  const { before, written } = undoStep;
  if ([before, ...written].some((value) => isDeepStrictEqual(value, present))) return before;
  onConflict(undoStep, present);
  return present;
}

function gone(cluster: Cluster, subject: Subject, uid: string | undefined): Promise<void> {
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

export function describeStep(undoStep: NewUndoStep): string {
  const subject = describeSubject(undoStep.subject);
  if (undoStep.action === 'delete') return `Delete ${subject}`;
  if (undoStep.action === 'sweep') return `Delete ${subject} and the rest of its batch`;
  const paths = (undoStep.action === 'rewind' ? undoStep.edits : [undoStep]).map(({ path }) => describePath(path));
  return `Put back ${listSome(paths, 3)} of ${subject}`;
}

/** What the ledger still holds, and the commands that undo it. None of them can touch another run's lock. */
export function describeLeftovers({ ledger, commands }: Cluster): string {
  if (ledger.takenOver) return 'Whoever took the ledger over undoes its changes.';
  const byHand = ledger.steps
    .toReversed()
    .flatMap((undoStep) => [
      `# ${describeStep(undoStep)}`,
      commands.undo(undoStep, ledger.runId),
      ...waitsOf(undoStep).map(({ name, args }) => `# then wait: ${name} ${JSON.stringify(args)}`),
    ]);
  if (ledger.lost) {
    return withDetails(
      "If `reverify restore` removed the ledger, it has undone these changes. Otherwise it finds those that carry the run's label or a canary's role, once no run is at work. All of them by hand, in this order:",
      byHand,
    );
  }
  return withDetails('These changes remain. `reverify restore` undoes them; or by hand, in this order:', [
    ...byHand,
    commands.deleteIfLabelled({ ...configMaps, ...ledger.place }, `${ledgerRunLabel}=${ledger.runId}`),
  ]);
}
