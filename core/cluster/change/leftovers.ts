// Undo steps in words.
import { listSome, withDetails } from '../../scenario/outcomes.ts';
import type { Cluster } from '../cluster.ts';
import { internal } from '../internal.ts';
import { configMaps } from '../kinds.ts';
import { describePath } from './json.ts';
import { ledgerRunLabel } from './ledger-format.ts';
import { describeSubject } from './object-writes.ts';
import { waitsOf } from './settle.ts';
import type { NewUndoStep } from './undo-step.ts';

export function describeStep(undoStep: NewUndoStep): string {
  const subject = describeSubject(undoStep.subject);
  if (undoStep.action === 'delete') return `Delete ${subject}`;
  if (undoStep.action === 'sweep') return `Delete ${subject} and the rest of its batch`;
  if (undoStep.action === 'wait') return `Wait for what the write to ${subject} has disturbed`;
  const paths = undoStep.edits.map(({ path }) => describePath(path));
  return `Put back ${listSome(paths, 3) || 'the former values'} of ${subject}`;
}

/** What the ledger still holds, and the commands that undo it. None of them can touch another run's lock. */
export function describeLeftovers(cluster: Cluster): string {
  const { ledger } = cluster[internal];
  const { commands } = cluster;
  if (ledger.takenOver) return 'Whoever took the ledger over undoes its changes.';
  const byHand = ledger.steps
    .toReversed()
    .flatMap((undoStep) => [
      `# ${describeStep(undoStep)}`,
      ...commands.undo(undoStep, ledger.runId),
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
