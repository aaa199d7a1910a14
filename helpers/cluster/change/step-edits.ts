// How the list of undo steps follows a run's writes.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../settings/sources.ts';
import type { Field } from './object-writes.ts';
import type { Json, UndoStep } from './undo-step.ts';

function isSameField(one: Field, other: Field): boolean {
  return one.uid === other.uid && isDeepStrictEqual(one.path, other.path);
}

function lastRevertOf(steps: UndoStep[], field: Field): Extract<UndoStep, { action: 'revert' }> | undefined {
  return steps.filter((step) => step.action === 'revert').findLast((step) => isSameField(step, field));
}

/** A field that is set twice is reverted once, straight to its first value, unless someone else changed it between. */
export function including(steps: UndoStep[], step: UndoStep): UndoStep[] {
  if (step.action !== 'revert') return [...steps, step];
  const earlier = lastRevertOf(steps, step);
  if (!earlier?.written.some((value) => isDeepStrictEqual(value, step.before))) return [...steps, step];
  // The value that is being replaced stays listed, since the write may never happen.
  const merged = { ...earlier, written: [step.before, ...step.written], settle: step.settle ?? earlier.settle };
  return steps.map((other) => (other === earlier ? merged : other));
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
