import { z } from 'zod';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { nameOf, type ConfigMap, type Name } from '../kinds.ts';
import { objectionTo, undoStepSchema, type Fence, runIdSchema } from './undo-step.ts';

export const ledgerLabel = 'reverify.io/ledger';
/** Its value is the run's id, so that a command for one run's ledger cannot hit another's. */
export const ledgerRunLabel = 'reverify.io/ledger-of';
/** The latest that can be read. Format 2 adds `sweep`. Format 3 adds `wait`, and has `edit` for all edits. */
const ledgerFormatVersion = 3;
const dataKey = 'ledger.json';

const field = { path: z.array(z.string()), parentsMade: z.int().optional() };
const formerEditSchema = z.discriminatedUnion('action', [
  z.looseObject({ action: z.literal('revert'), ...field, before: z.json(), written: z.array(z.json()) }),
  z.looseObject({ action: z.literal('withdraw'), ...field, item: z.json() }),
  z.looseObject({ action: z.literal('rewind'), edits: z.array(z.looseObject({ listMade: z.boolean().optional() })) }),
]);

/** Formats 1 and 2 have three actions for an edit. */
function asCurrent(stored: unknown): unknown {
  const step = formerEditSchema.safeParse(stored).data;
  if (!step) return stored;
  const withEdits = (...edits: object[]): object => ({ ...step, action: 'edit', edits });
  if (step.action === 'rewind')
    return withEdits(...step.edits.map((edit) => ({ ...edit, made: edit.listMade ? 1 : undefined })));
  const { path, parentsMade: made } = step;
  return step.action === 'revert'
    ? withEdits({
        path,
        before: step.before,
        written: step.written.at(-1) ?? null,
        earlier: step.written.slice(0, -1),
        made,
      })
    : withEdits({ path: [...path, [step.item]], before: null, written: step.item, made: 1 + (made ?? 0) });
}

const firstFormatWith = { delete: 1, sweep: 2, edit: 3, wait: 3 };

const contentSchema = z.object({
  formatVersion: z.literal([1, 2, ledgerFormatVersion]),
  runId: runIdSchema,
  /** Absent once its run has ended and left steps behind. */
  holder: z
    .object({ id: z.string(), who: z.string(), since: z.string(), heartbeatMs: z.number().positive(), beat: z.int() })
    .optional(),
  /** Where the same run has a second ledger. This one stays until that one has gone. */
  hub: z.object({ server: z.string(), deployment: z.string() }).optional(),
  steps: z.array(z.preprocess(asCurrent, undoStepSchema)),
});

export type LedgerContent = z.output<typeof contentSchema>;

/** In the earliest format that can hold its steps, so that an earlier reverify refuses no more than it must. */
export function encodeLedger(content: LedgerContent, place: Name, resourceVersion?: string): ConfigMap {
  const formatVersion = Math.max(1, ...content.steps.map(({ action }) => firstFormatWith[action]));
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...place, resourceVersion, labels: { [ledgerLabel]: 'true', [ledgerRunLabel]: content.runId } },
    data: { [dataKey]: JSON.stringify({ ...content, formatVersion }, undefined, 1) },
  };
}

/** Anyone who can write a ConfigMap may have written this, so nothing in it is taken on trust. */
export function decodeLedger({ data, metadata }: ConfigMap, fence?: Fence): LedgerContent {
  const refuse = (why: string): Inconclusive =>
    new Inconclusive(
      `The ledger ${nameOf(metadata)} is not used, and is left as it is: ${why}. See "Recovery by hand" in docs/safety.md.`,
    );
  let json: { formatVersion?: unknown } | null;
  try {
    json = JSON.parse(data?.[dataKey] ?? '') as typeof json;
  } catch {
    throw refuse(`its ${dataKey} is missing or is not JSON`);
  }
  if (Number(json?.formatVersion) > ledgerFormatVersion)
    throw refuse(`it has format ${Number(json?.formatVersion)}, which needs a newer reverify`);
  const { data: content, error } = contentSchema.safeParse(json);
  if (error) throw refuse(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  for (const step of content.steps) {
    const objection = objectionTo(step, fence);
    if (objection) throw refuse(`step ${step.id}: ${objection}`);
  }
  return content;
}
