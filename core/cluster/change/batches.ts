// A step for each of thousands of objects would make every write of the ledger slower than the last, and then fill it.
// So once a check has made many of a kind, the next ones get a label, and one `sweep` step covers all that have it.
import { resourceOf, type KubeObject } from '../kinds.ts';
import { withValueAt } from './json.ts';
import { runLabel, type UndoStep } from './undo-step.ts';

export type Sweep = Extract<UndoStep, { action: 'sweep' }>;

/** Its value is the id of the step that covers the object. */
export const batchLabel = 'reverify.io/batch';

/** So many of a kind get a step each, and with it their exact place in the order of undoing. */
export const namedPerKind = 20;

export function batchOf(object: KubeObject | undefined): string | undefined {
  return object?.metadata.labels?.[batchLabel];
}

/** Without a batch it loses the label, which a copy of another object may have. */
export function inBatch<T>(object: T, batch: string | undefined): T {
  return withValueAt(object, ['metadata', 'labels', batchLabel], batch ?? null);
}

export function selectorOf({ id }: Pick<Sweep, 'id'>, runId: string): string {
  return `${runLabel}=${runId},${batchLabel}=${id}`;
}

/**
 * The step, held already or new, that covers a creation in place of its own `delete` step. Undefined while there are few.
 * Any other step of the check closes the batches before it, so that nothing is undone after what it may depend on.
 */
export function sweepFor(steps: UndoStep[], { id, check, subject }: UndoStep): Sweep | undefined {
  const ofCheck = steps.filter((step) => step.check === check);
  const isOfKind = (step: UndoStep): boolean => resourceOf(step.subject) === resourceOf(subject);
  if (ofCheck.filter((step) => step.action === 'delete' && isOfKind(step)).length < namedPerKind) return undefined;
  const open = ofCheck.slice(ofCheck.findLastIndex(({ action }) => action !== 'sweep') + 1) as Sweep[];
  const held = open.find((step) => isOfKind(step) && step.subject.namespace === subject.namespace);
  return held ?? { action: 'sweep', id, check, subject };
}
