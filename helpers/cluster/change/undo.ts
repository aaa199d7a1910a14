import { isDeepStrictEqual } from 'node:util';
import { show } from '../../scenario/expectations.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { messageOf, withDetails } from '../../scenario/outcomes.ts';
import { step } from '../../scenario/step.ts';
import type { Cluster } from '../cluster.ts';
import { configMaps } from '../kinds.ts';
import { done, pending } from '../observe/wait.ts';
import { deleteOwn, describeSubject, includesAll, isFromRun, rewriteField } from './object-writes.ts';
import { settled } from './settle.ts';
import type { Json, UndoStep } from './undo-step.ts';

export interface UndoReport {
  /** Why steps could not be finished. */
  errors: string[];
  /** Values that someone else had changed, and that were left alone. */
  conflicts: string[];
}

/** Undoes the ledger's steps above the mark, newest first. Cleanup after a check and `restore` are both this. */
export async function undo(cluster: Cluster, aboveId = 0): Promise<UndoReport> {
  const report: UndoReport = { errors: [], conflicts: [] };
  const undoChain = async (chain: UndoStep[]): Promise<void> => {
    try {
      for (const undoStep of chain) await step(describeStep(undoStep), () => carryOut(cluster, undoStep, report));
    } catch (error) {
      // The steps beneath stay in the ledger: deleting a pool before its node has left would degrade the node.
      report.errors.push(messageOf(error));
    }
  };
  await Promise.all(chainsOf(cluster.ledger.steps.filter(({ id }) => id > aboveId).reverse()).map(undoChain));
  return report;
}

/** Nothing outside a namespace of the run depends on it, so each is undone beside the rest. */
function chainsOf(steps: UndoStep[]): UndoStep[][] {
  const ownNamespaces = steps
    .filter(({ action, subject }) => action === 'delete' && subject.plural === 'namespaces')
    .map(({ subject }) => subject.name);
  const homeOf = ({ subject }: UndoStep): string | undefined =>
    ownNamespaces.find((name) => name === (subject.plural === 'namespaces' ? subject.name : subject.namespace));
  return [...new Set(steps.map(homeOf))].map((home) => steps.filter((undoStep) => homeOf(undoStep) === home));
}

async function carryOut(cluster: Cluster, undoStep: UndoStep, report: UndoReport): Promise<void> {
  const { api, ledger, commands } = cluster;
  const { subject } = undoStep;
  await ledger.update();
  if (undoStep.action === 'delete') {
    if (await deleteOwn(api, subject, ledger.runId)) {
      recordCommand('equivalent', commands.delete(subject));
      await gone(cluster, undoStep);
    }
  } else {
    recordCommand('equivalent', commands.undo(undoStep, ledger.runId));
    await rewriteField(api, undoStep, (present) => formerValue(undoStep, present, report));
  }
  if (undoStep.settle) await settled(cluster, undoStep.settle);
  await ledger.update((steps) => steps.filter(({ id }) => id !== undoStep.id));
}

function formerValue(undoStep: Exclude<UndoStep, { action: 'delete' }>, present: Json, report: UndoReport): Json {
  if (undoStep.action === 'withdraw') {
    if (!Array.isArray(present)) return present;
    const rest = present.filter((item) => !includesAll(item, undoStep.item));
    return rest.length === 0 && present.length > 0 ? null : rest;
  }
  const { before, written, path, subject } = undoStep;
  if ([before, ...written].some((value) => isDeepStrictEqual(value, present))) return before;
  const [now, was] = [present, before].map((value) => show(value ?? undefined));
  report.conflicts.push(
    `Someone else changed ${path.join('.')} of ${describeSubject(subject)}; it is left at ${now}, and was ${was} before the run.`,
  );
  return present;
}

function gone(cluster: Cluster, { subject }: UndoStep): Promise<void> {
  return cluster.waitForObject(subject, subject, {
    who: describeSubject(subject),
    to: 'go away',
    deadline: 'deletion',
    blame: 'cluster',
    until: (object) => {
      if (!isFromRun(object, cluster.ledger.runId)) return done();
      const finalizers = object.metadata.finalizers ?? [];
      return pending(finalizers.length > 0 ? `held by the finalizer ${finalizers.join(', ')}` : 'being deleted');
    },
  });
}

function describeStep(undoStep: UndoStep): string {
  const subject = describeSubject(undoStep.subject);
  return undoStep.action === 'delete' ? `Delete ${subject}` : `Put back ${undoStep.path.join('.')} of ${subject}`;
}

/** What the ledger still holds, and the commands that undo it. */
export function describeLeftovers({ ledger, commands }: Cluster): string {
  const byHand = ledger.steps
    .toReversed()
    .flatMap((undoStep) => [
      `# ${describeStep(undoStep)}`,
      commands.undo(undoStep, ledger.runId),
      ...(undoStep.settle ? [`# then wait: ${undoStep.settle.name} ${JSON.stringify(undoStep.settle.args)}`] : []),
    ]);
  return withDetails('These changes remain. `reverify restore` undoes them; or by hand, in this order:', [
    ...byHand,
    commands.delete({ ...configMaps, ...ledger.place }),
  ]);
}
