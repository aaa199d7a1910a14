import { disturbance } from '../../scenario/claims.ts';
import { Inconclusive, NotApplicable } from '../../scenario/outcomes.ts';
import { keepSecretsOf } from '../../scenario/redact.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { namespaces } from '../kinds.ts';
import { batchLabel, batchOf, sweepFor, type Sweep } from './batches.ts';
import { effectsOf, type Effect, type Write } from './effects.ts';
import { finalizersAdded } from './finalizers.ts';
import { LedgerFull } from './ledger-room.ts';
import { describeSubject, fetchSubject, isFromRun } from './object-writes.ts';
import { including } from './step-edits.ts';
import {
  objectionTo,
  undoStepSchema,
  type NewUndoStep,
  type Settle,
  type Subject,
  type UndoStep,
} from './undo-step.ts';
import { claimsFor } from './write-claims.ts';

export interface Passage extends Omit<Write, 'ours'> {
  /** For an edit: the step that takes it back, should the object not be ours to delete. None if it changes nothing. */
  undo?: NewUndoStep;
  settle?: Settle;
  viaOc?: boolean;
  /** What `isOwnNamespace` has just said of the subject's namespace, if the caller has asked. */
  inside?: boolean;
  /** For a creation: the caller will put the object in the `batch` that it is given. */
  takesBatch?: boolean;
}

export interface Passed {
  /** The batch whose step covers the creation, if it has none of its own. */
  batch?: string;
  /** Takes the undo out again, once the server has refused the write for certain. */
  retract(): Promise<void>;
}

/** A write that reverify will not send. */
export class RefusedWrite extends Inconclusive {
  constructor(subject: Subject, objection: string) {
    super(`Cannot change ${describeSubject(subject)}: ${objection}.`);
  }
}

/** Whether the running check has made this namespace. Its ledger step alone could be about someone else's. */
export async function isOwnNamespace({ api, ledger }: Cluster, name: string | undefined): Promise<boolean> {
  const made = ledger.steps.filter(
    ({ subject, check }) => subject.plural === 'namespaces' && check === here().scope.writer?.check,
  );
  const isNamed = made.some(({ action, subject }) => action === 'delete' && subject.name === name);
  const batches = made.filter(({ action }) => action === 'sweep').map(({ id }) => String(id));
  if (name === undefined || (!isNamed && batches.length === 0)) return false;
  const namespace = await fetchSubject(api, { ...namespaces, name });
  return isFromRun(namespace, ledger.runId) && (isNamed || batches.includes(batchOf(namespace) ?? ''));
}

/** The one place that every write passes before it is sent: it is refused, or its undo is put in the ledger. */
export async function passGate(cluster: Cluster, passage: Passage): Promise<Passed> {
  const { ledger } = cluster;
  const { subject, before, after, settle, undo } = passage;
  const { scope } = here();
  scope.signal.throwIfAborted();
  if (!scope.writer) throw new Error('A need only reads: change the cluster in the body of the check.');

  if (after && subject.plural === 'secrets') keepSecretsOf(after);

  const inside = passage.inside ?? (await isOwnNamespace(cluster, subject.namespace));
  const ours = inside || !before || isFromRun(before, ledger.runId);
  if (ours && !inside && after && !isFromRun(after, ledger.runId))
    throw new RefusedWrite(subject, "the run's label on it may not be changed");
  if (ours && !inside && before && after && batchOf(before) !== batchOf(after))
    throw new RefusedWrite(subject, `its label ${batchLabel} may not be changed`);
  const removal: NewUndoStep = { action: 'delete', subject };
  // What is ours needs no more than its removal, unless a spec wants to wait after this very edit is undone.
  const main = undo && (!ours || settle) ? undo : removal;
  if (!inside || settle) requireValid(main, cluster);

  const effects = await effectsOf({ subject, before, after, ours }, cluster);
  if (!ours && !after && !effects.some(({ replaced }) => replaced))
    throw new RefusedWrite(subject, "it is not this run's and nothing would bring it back, so it may not be deleted");
  const disturbs = requireAllowed(effects, passage);
  try {
    scope.hold?.take([
      ...claimsFor({ subject, before, after, ours, inside, disturbs }),
      ...(disturbs ? [disturbance] : []),
    ]);
  } catch (error) {
    scope.refuse(error as Error);
  }

  const settles = effects.flatMap((effect) => effect.settles ?? []).filter(({ name }) => name !== settle?.name);
  const finalizers = ours ? finalizersAdded(before, after) : [];
  const isNeeded = settle || settles.length > 0 || (ours ? !before && !inside : undo);
  const holder = inside ? { ...namespaces, name: subject.namespace ?? '' } : subject;
  const steps = [
    ...(isNeeded ? [{ ...main, settle, ...(settles.length > 0 && { settles }) }] : []),
    ...(finalizers.length > 0 ? [{ action: 'delete' as const, subject: holder, finalizers }] : []),
  ].map((step) => ({ ...step, id: ledger.newStepId(), check: scope.writer?.check }));
  steps.forEach((step) => requireValid(step, cluster));

  scope.signal.throwIfAborted();
  const isPlainCreation = passage.takesBatch && !inside && !settle && settles.length + finalizers.length === 0;
  return record(cluster, subject, steps, isPlainCreation ? steps[0] : undefined);
}

/** Writes the ledger even with no step to add, to prove the lock. A batch may stand in for `creation`. */
async function record({ ledger }: Cluster, subject: Subject, steps: UndoStep[], creation?: UndoStep): Promise<Passed> {
  const { scope } = here();
  let sweep: Sweep | undefined;
  const add = (held: UndoStep[]): UndoStep[] => {
    sweep = creation && sweepFor(held, creation);
    if (!sweep) return steps.reduce(including, held);
    return held.includes(sweep) ? held : [...held, sweep];
  };
  await scope.finishFirst(ledger.acquire().then(() => ledger.update(add))).catch((error: unknown) => {
    throw error instanceof LedgerFull ? new RefusedWrite(subject, error.objection) : error;
  });
  // Others may have joined the batch since, so its step stays.
  if (sweep) return { batch: String(sweep.id), retract: () => Promise.resolve() };
  const isNew = ({ id }: UndoStep): boolean => steps.some((step) => step.id === id);
  return { retract: () => scope.finishFirst(ledger.update((held) => held.filter((step) => !isNew(step)))) };
}

/** A step that `restore` would refuse makes the whole ledger useless. */
function requireValid(step: NewUndoStep, { ledger }: Cluster): void {
  const [flaw] = undoStepSchema.safeParse(JSON.parse(JSON.stringify({ id: 0, ...step }))).error?.issues ?? [];
  const objection = flaw ? `its undo needs a valid ${flaw.path.join('.')}` : objectionTo(step, ledger.fence);
  if (objection) throw new RefusedWrite(step.subject, objection);
}

export function disruptionNotAllowed(disturbs: string): NotApplicable {
  return new NotApplicable(`This check ${disturbs}. Allow that with --allow-disruption.`);
}

/** Returns whether the write disturbs anything. */
function requireAllowed(effects: Effect[], { subject, viaOc }: Passage): boolean {
  const { scope } = here();
  const [first] = effects.filter(({ disturbs, irreversible }) => disturbs ?? irreversible);
  if (!first) return false;
  const disturbs = first.disturbs ?? `changes ${describeSubject(subject)} for good`;
  if (viaOc && effects.some(({ irreversible }) => irreversible))
    throw new RefusedWrite(subject, `that ${disturbs}, and cannot be undone`);
  if (!scope.settings.allowDisruption) scope.refuse(disruptionNotAllowed(disturbs));
  if (scope.writer?.harmless)
    scope.refuse(new RefusedWrite(subject, `that ${disturbs}, and the check says disrupts: false`));
  return true;
}
