import { z } from 'zod';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { nameOf, type ConfigMap, type Name } from '../kinds.ts';
import { objectionTo, undoStepSchema, type Fence, runIdSchema } from './undo-step.ts';

export const ledgerLabel = 'reverify.io/ledger';
/** Its value is the run's id, so that a command for one run's ledger cannot hit another's. */
export const ledgerRunLabel = 'reverify.io/ledger-of';
/** The latest that can be read. Format 2 adds the `sweep` action to format 1. */
const ledgerFormatVersion = 2;
const dataKey = 'ledger.json';

const contentSchema = z.object({
  formatVersion: z.literal([1, ledgerFormatVersion]),
  runId: runIdSchema,
  /** Absent once its run has ended and left steps behind. */
  holder: z
    .object({ id: z.string(), who: z.string(), since: z.string(), heartbeatMs: z.number().positive(), beat: z.int() })
    .optional(),
  /** Where the same run has a second ledger. This one stays until that one has gone. */
  hub: z.object({ server: z.string(), deployment: z.string() }).optional(),
  steps: z.array(undoStepSchema),
});

export type LedgerContent = z.output<typeof contentSchema>;

/** In the earliest format that can hold its steps, so that an earlier reverify refuses no more than it must. */
export function encodeLedger(content: LedgerContent, place: Name, resourceVersion?: string): ConfigMap {
  const formatVersion = content.steps.some(({ action }) => action === 'sweep') ? 2 : 1;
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
