// The undo of an edit to a Secret, a role or a binding lies in a Secret. The ledger's ConfigMap would show the former
// values to many more people, and whoever can write it could have `restore` grant them anything.
import { isDeepStrictEqual } from 'node:util';
import { Inconclusive } from '../../scenario/outcomes.ts';
import type { Cluster } from '../cluster.ts';
import { internal } from '../internal.ts';
import { defineKind, type KubeObject } from '../kinds.ts';
import { clusterLedgerPlace } from './ledger.ts';
import { createOnce, describeSubject, fetchSubject, subjectOf } from './object-writes.ts';
import { including } from './step-edits.ts';
import { isGroupOrScc, isSensitive, objectionToEdits, runLabel, undoStepSchema } from './undo-step.ts';
import type { Edit, EditStep, Subject, UndoStep } from './undo-step.ts';

type Secret = KubeObject & { type?: string; data?: Record<string, string> };

const type = 'reverify.io/undo';
const dataKey = 'step.json';

export function keeperOf(name: string): Subject {
  return subjectOf(defineKind('v1', 'Secret'), { namespace: clusterLedgerPlace.namespace, name });
}

/** The step as the ledger may hold it. Until it does, a step of the same id stands there and deletes the Secret. */
export async function keepEdits(cluster: Cluster, step: UndoStep): Promise<UndoStep> {
  const { api, ledger } = cluster[internal];
  const { runId } = cluster;
  if (step.action !== 'edit' || !(isSensitive(step.subject) || isGroupOrScc(step.subject))) return step;
  const keeper = keeperOf(`reverify-undo-${runId}-${step.id}`);
  const secret: Secret = {
    apiVersion: keeper.apiVersion,
    kind: keeper.kind,
    metadata: { name: keeper.name, namespace: keeper.namespace, labels: { [runLabel]: runId } },
    type,
    data: { [dataKey]: Buffer.from(JSON.stringify(step)).toString('base64') },
  };
  const removal: UndoStep = { action: 'delete', id: step.id, check: step.check, subject: keeper };
  await ledger.update((held) => including(held, removal));
  await createOnce(api, keeper, secret, runId);
  return { ...step, edits: [], keptIn: keeper.name };
}

/** Undefined for any other object. */
export function stepKeptIn(secret: Secret | undefined): EditStep | undefined {
  if (secret?.type !== type || secret.metadata.namespace !== clusterLedgerPlace.namespace) return undefined;
  try {
    const step = undoStepSchema.parse(JSON.parse(Buffer.from(secret.data?.[dataKey] ?? '', 'base64').toString()));
    return step.action === 'edit' && !objectionToEdits(step.edits) ? step : undefined;
  } catch {
    // The parser's message would quote the Secret.
    return undefined;
  }
}

/** Trying again will not help. */
export class RefusedUndo extends Inconclusive {}

export async function editsOf(cluster: Cluster, { keptIn, edits, subject, uid }: EditStep): Promise<Edit[]> {
  const { api } = cluster[internal];
  if (!keptIn) {
    const onlyTakesAway = ({ before, written }: Edit): boolean =>
      !before || (Array.isArray(before) && before.every((item) => [written].flat().includes(item)));
    if (!isGroupOrScc(subject) || edits.every(onlyTakesAway)) return edits;
    throw new RefusedUndo('It could grant a right, and the ledger alone is not trusted with that. Do it by hand.');
  }
  const kept = stepKeptIn(await fetchSubject<Secret>(api, keeperOf(keptIn)));
  if (kept?.uid === uid && isDeepStrictEqual(kept.subject, subject)) return kept.edits;
  throw new RefusedUndo(`${describeSubject(keeperOf(keptIn))} has gone, or does not hold the former values.`);
}
