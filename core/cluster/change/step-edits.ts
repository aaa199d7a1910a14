// How the list of undo steps follows a run's writes.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../settings/sources.ts';
import type { Cluster } from '../cluster.ts';
import { nameOf, resourceOf, type Kind, type Name } from '../kinds.ts';
import { followedBy } from './edits.ts';
import type { Field } from './object-writes.ts';
import type { Json } from './json.ts';
import type { Edit, UndoStep } from './undo-step.ts';

function isSameField(one: Field, other: Field): boolean {
  return one.uid === other.uid && isDeepStrictEqual(one.path, other.path);
}

function isSameObject({ subject: one }: UndoStep, { subject: other }: UndoStep): boolean {
  return resourceOf(one) === resourceOf(other) && nameOf(one) === nameOf(other);
}

function lastRevertOf(steps: UndoStep[], field: Field): Extract<UndoStep, { action: 'revert' }> | undefined {
  return steps.filter((step) => step.action === 'revert').findLast((step) => isSameField(step, field));
}

function withWaitsOf<Step extends UndoStep>(step: UndoStep, earlier: Step): Step {
  const isNew = ({ name }: { name: string }): boolean => !earlier.settles?.some((other) => other.name === name);
  const settles = [...(earlier.settles ?? []), ...(step.settles ?? []).filter(isNew)];
  return { ...earlier, settle: step.settle ?? earlier.settle, ...(settles.length > 0 && { settles }) };
}

/**
 * An object is deleted once, at the place of its creation. A field that is set twice is reverted once, straight to its
 * first value, unless someone else changed it between.
 */
export function including(steps: UndoStep[], step: UndoStep): UndoStep[] {
  const ofCheck = steps.filter(({ check }) => check === step.check);
  const replacing = (earlier: UndoStep, merged: UndoStep): UndoStep[] =>
    steps.map((other) => (other === earlier ? withWaitsOf(step, merged) : other));

  if (step.action === 'delete') {
    const earlier = ofCheck.filter((other) => other.action === 'delete').find((other) => isSameObject(other, step));
    const finalizers = [...new Set([...(earlier?.finalizers ?? []), ...(step.finalizers ?? [])])];
    if (earlier) return replacing(earlier, { ...earlier, ...(finalizers.length > 0 && { finalizers }) });
  } else if (step.action === 'revert') {
    const earlier = lastRevertOf(ofCheck, step);
    // The value that is being replaced stays listed, since the write may never happen.
    if (earlier?.written.some((value) => isDeepStrictEqual(value, step.before)))
      return replacing(earlier, { ...earlier, written: [step.before, ...step.written] });
  } else if (step.action === 'rewind') {
    const earlier = ofCheck.findLast((other) => isSameObject(other, step));
    const edits = earlier?.action === 'rewind' && earlier.uid === step.uid && followedBy(earlier.edits, step.edits);
    if (edits) return replacing(earlier, { ...earlier, edits });
  }
  return [...steps, step];
}

export function withStoredValue(steps: UndoStep[], field: Field, stored: Json): UndoStep[] {
  const step = lastRevertOf(steps, field);
  return steps.map((other) => (other === step ? { ...step, written: [...step.written, stored] } : other));
}

export function withStoredItem(steps: UndoStep[], field: Field, sent: Json, stored: Json): UndoStep[] {
  const step = steps
    .filter((other) => other.action === 'withdraw')
    .findLast((other) => isSameField(other, field) && isDeepStrictEqual(other.item, sent));
  return steps.map((other) => (other === step ? { ...step, item: stored } : other));
}

/** What the server made of an item, without the keys that it added: those may differ from one write to the next. */
export function storedItem(sent: Json, before: Json, after: Json): Json {
  const [had = [], has = []] = [before, after].map((list) => (Array.isArray(list) ? list : []));
  const added = has.findLast((item) => !had.some((other) => isDeepStrictEqual(other, item))) ?? has[had.length] ?? sent;
  if (!isRecord(sent) || !isRecord(added)) return added;
  const kept = Object.entries(added).filter(([key]) => key in sent);
  return kept.length > 0 ? Object.fromEntries(kept) : added;
}

/** What cleanup has yet to put back in this object. */
export function editsToUndo({ ledger }: Cluster, kind: Kind, name: Name): Pick<Edit, 'path' | 'before'>[] {
  return ledger.steps
    .filter(({ subject }) => resourceOf(subject) === resourceOf(kind) && nameOf(subject) === nameOf(name))
    .flatMap((step) => (step.action === 'rewind' ? step.edits : step.action === 'revert' ? [step] : []));
}
