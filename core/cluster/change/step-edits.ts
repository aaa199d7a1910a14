// How the list of undo steps follows a run's writes.
import type { Cluster } from '../cluster.ts';
import { internal } from '../internal.ts';
import { nameOf, resourceOf, type Kind, type Name } from '../kinds.ts';
import { followedBy } from './edits.ts';
import type { Edit, Subject, UndoStep } from './undo-step.ts';

export function isSameObject(
  { subject: one }: { subject: Subject },
  { subject: other }: { subject: Subject },
): boolean {
  return resourceOf(one) === resourceOf(other) && nameOf(one) === nameOf(other);
}

function withWaitsOf<Step extends UndoStep>(step: UndoStep, earlier: Step): Step {
  const isNew = ({ name }: { name: string }): boolean => !earlier.settles?.some((other) => other.name === name);
  const settles = [...(earlier.settles ?? []), ...(step.settles ?? []).filter(isNew)];
  return { ...earlier, settle: step.settle ?? earlier.settle, ...(settles.length > 0 && { settles }) };
}

/**
 * An object is deleted once, at the place of its creation. A field that is set twice in a row goes straight back to
 * its first value, unless someone else changed it between.
 */
export function including(steps: UndoStep[], step: UndoStep): UndoStep[] {
  const alike = steps.filter((other) => other.check === step.check && isSameObject(other, step));
  const earlier = alike.findLast(({ action }) => action === step.action);
  const replacedBy = (merged: UndoStep): UndoStep[] =>
    steps.map((other) => (other === earlier ? withWaitsOf(step, merged) : other));

  if (step.action === 'delete' && earlier?.action === 'delete') {
    const finalizers = [...new Set([...(earlier.finalizers ?? []), ...(step.finalizers ?? [])])];
    return replacedBy({ ...earlier, ...(finalizers.length > 0 && { finalizers }) });
  }
  if (step.action === 'edit' && earlier?.action === 'edit' && earlier.uid === step.uid) {
    const edits = !step.keptIn && !step.stepwise && followedBy(earlier.edits, step.edits);
    if (edits) return replacedBy({ ...earlier, edits });
  }
  return earlier?.action === 'wait' ? replacedBy(earlier) : [...steps, step];
}

/** What cleanup has yet to put back in this object. */
export function editsToUndo(cluster: Cluster, kind: Kind, { name, namespace }: Name): Edit[] {
  const { ledger } = cluster[internal];
  const subject = { ...kind, name, namespace };
  return ledger.steps.flatMap((step) => (step.action === 'edit' && isSameObject(step, { subject }) ? step.edits : []));
}
