// Puts a write's undo in the ledger, and corrects it once the server has answered.
import { isDeepStrictEqual } from 'node:util';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { internal } from '../internal.ts';
import type { KubeObject } from '../kinds.ts';
import { sweepFor, type Sweep } from './batches.ts';
import { refuseWrite } from './consent.ts';
import { withStored } from './edits.ts';
import { keepEdits } from './kept-edits.ts';
import { LedgerFull } from './ledger-room.ts';
import { describeSubject, isFromRun } from './object-writes.ts';
import { including, isSameObject } from './step-edits.ts';
import { objectionTo, objectionToEdits, undoStepSchema } from './undo-step.ts';
import type { Edit, NewUndoStep, Subject, UndoStep } from './undo-step.ts';

export interface Recorded {
  /** The batch whose step covers the creation, if it has none of its own. */
  batch?: string;
  /** Takes the undo out again, once the server has refused the write for certain. */
  retract(): Promise<void>;
  /** Hears what an edit has changed in the end, where that is not what was foreseen. */
  amend(edits: Edit[]): Promise<void>;
}

/** Writes the ledger even with no step to add, to prove the lock. */
export async function recordUndo(
  cluster: Cluster,
  subject: Subject,
  newSteps: NewUndoStep[],
  takesBatch = false,
): Promise<Recorded> {
  const { ledger } = cluster[internal];
  const { scope } = here();
  const check = scope.writer?.check;
  const objection = objectionTo({ action: 'wait', subject }, ledger.fence) ?? newSteps.map(flawOf).find(Boolean);
  if (objection) refuseWrite(subject, objection);
  scope.signal.throwIfAborted();

  let steps: UndoStep[] = [];
  let sweep: Sweep | undefined;
  const add = (held: UndoStep[]): UndoStep[] => {
    const [only] = steps;
    // An earlier step is undone after the batch, so a wait that it holds covers the batch too.
    const isAwaited = held.some((step) => step.check === check && isDeepStrictEqual(step.settles, only?.settles));
    const isPlain = steps.length === 1 && only?.action === 'delete' && !only.settle && (!only.settles || isAwaited);
    sweep = takesBatch && isPlain ? sweepFor(held, only) : undefined;
    if (!sweep) return steps.reduce(including, held);
    return held.includes(sweep) ? held : [...held, sweep];
  };
  const store = async (): Promise<void> => {
    await ledger.acquire();
    steps = await Promise.all(newSteps.map((step) => keepEdits(cluster, { ...step, id: ledger.newStepId(), check })));
    const standsIn = ({ id }: UndoStep): boolean => steps.some((step) => step.id === id);
    await ledger.update((held) => add(held.filter((step) => !standsIn(step))));
  };
  await scope.finishFirst(store()).catch((error: unknown) => {
    if (error instanceof LedgerFull) refuseWrite(subject, error.objection);
    throw error;
  });

  // Others may have joined a batch since, and a step with a Secret must stay to delete that.
  const isRetracted = (held: UndoStep): boolean =>
    !sweep && !('keptIn' in held) && steps.some(({ id }) => id === held.id);
  const amended = (held: UndoStep[], edits: Edit[]): UndoStep[] => {
    const last = held.findLast(
      (step) => step.action === 'edit' && step.check === check && isSameObject(step, { subject }),
    );
    return held.map((step) =>
      step === last && step.action === 'edit' && !step.keptIn
        ? { ...step, edits: withStored(step.edits, edits) }
        : step,
    );
  };
  return {
    batch: sweep && String(sweep.id),
    retract: () => scope.finishFirst(ledger.update((held) => held.filter((step) => !isRetracted(step)))),
    amend: async (edits) => {
      if (steps[0]?.action === 'edit') await scope.finishFirst(ledger.amend((held) => amended(held, edits)));
    },
  };
}

/** A step that `restore` would refuse makes the whole ledger useless. */
function flawOf(step: NewUndoStep): string | undefined {
  const [flaw] = undoStepSchema.safeParse(JSON.parse(JSON.stringify({ id: 0, ...step }))).error?.issues ?? [];
  if (flaw) return `its undo needs a valid ${flaw.path.join('.')}`;
  return step.action === 'edit' ? objectionToEdits(step.edits) : undefined;
}

/** For a creation outside the check's namespaces. Without the label, cleanup cannot tell it from someone else's. */
export function noteIfUnlabelled(cluster: Cluster, subject: Subject, stored: KubeObject | undefined): void {
  const { ledger } = cluster[internal];
  if (!stored || isFromRun(stored, ledger.runId)) return;
  ledger.leftBehind.push(
    `${describeSubject(subject)} was stored without the run's label, so cleanup leaves it. Delete it by hand.`,
  );
}
