import { z } from 'zod';
import { groupOf, resourceOf, type Kind } from '../kinds.ts';
import { describePath, type Path } from './json.ts';

export const runLabel = 'reverify.io/run';

/** A ProjectRequest takes no label, so its namespace is known by these words in its description. */
export const projectMarkKey = 'openshift.io/description';
export const projectMark = (runId: string): string => `${runLabel}=${runId}`;

export const runIdSchema = z.string().regex(/^[a-z\d]{6,20}$/);

const segment = z.string().regex(/^(?!\.+$)[^\s/%]{1,253}$/);
const subjectSchema = z.object({
  apiVersion: z.string().regex(/^([a-z\d][a-z\d.-]*\/)?v[a-z\d]+$/),
  kind: z.string().regex(/^[A-Za-z\d]+$/),
  plural: z.string().regex(/^[a-z\d]+$/),
  namespace: segment.optional(),
  name: segment,
});

const settleSchema = z.object({ name: z.string(), args: z.record(z.string(), z.json()) });
const common = {
  /** Rises through the run. */
  id: z.int(),
  /** The check whose cleanup carries it out. `restore` carries out all. */
  check: z.string().optional(),
  subject: subjectSchema,
  /** Names the wait that ends this step, and its arguments. */
  settle: settleSchema.optional(),
  /** Further waits, from the domains that know the subject's kind. */
  settles: z.array(settleSchema).optional(),
};

const editSchema = z.object({
  path: z
    .array(
      z.union([
        z.string().min(1),
        z.int(),
        z.tuple([z.json()]),
        z.record(z.string(), z.union([z.string(), z.number()])),
      ]),
    )
    .min(1),
  /** Null is absence. */
  before: z.json(),
  written: z.json(),
  /** What the check had written there before that. */
  earlier: z.array(z.json()).optional(),
  /** For an item that was taken out of a list: its index. */
  at: z.int().optional(),
  /** How many of the maps and lists around the field did not exist before. They go with it, if they are then empty. */
  made: z.int().positive().optional(),
});

export const undoStepSchema = z.discriminatedUnion('action', [
  /** Delete the object, if it is the run's, and take the spec's own `finalizers` off it and off all within it. */
  z.object({ action: z.literal('delete'), ...common, finalizers: z.array(z.string()).optional() }),
  /** Delete all of the subject's kind, in its namespace, that the run has labelled with this step's id. It was the first. */
  z.object({ action: z.literal('sweep'), ...common }),
  /** Put back each field that still has a value that the run wrote. In one write, since they may be valid only together. */
  z.object({
    action: z.literal('edit'),
    ...common,
    uid: z.string(),
    edits: z.array(editSchema),
    /** The Secret that holds the edits instead. */
    keptIn: segment.optional(),
    /** It is joined with no other step, and its waits are not put off. */
    stepwise: z.boolean().optional(),
  }),
  /** Nothing is left to undo, and only the waits remain. */
  z.object({ action: z.literal('wait'), ...common }),
]);

export type UndoStep = z.output<typeof undoStepSchema>;
export type EditStep = Extract<UndoStep, { action: 'edit' }>;
export type Subject = UndoStep['subject'];
export type Settle = NonNullable<UndoStep['settle']>;
export type Edit = z.output<typeof editSchema>;
export type NewUndoStep = UndoStep extends infer Each ? (Each extends UndoStep ? Omit<Each, 'id'> : never) : never;

/** Narrows what a ledger may cover. */
export interface Fence {
  kind: Kind;
  namespace: string;
}

/** It holds a credential, or grants a right. */
export function isSensitive(kind: Kind): boolean {
  return (
    resourceOf(kind) === 'secrets' ||
    /^(rbac\.authorization\.k8s\.io|(authorization|oauth)\.openshift\.io)$/.test(groupOf(kind))
  );
}

/** It grants rights too. Ledgers of formats 1 and 2 hold its edits themselves, and must still open. */
export function isGroupOrScc(kind: Kind): boolean {
  return /^(user|security)\.openshift\.io$/.test(groupOf(kind));
}

/** Why a ledger may not hold this step, if so. */
export function objectionTo(step: NewUndoStep, fence?: Fence): string | undefined {
  const { subject } = step;
  if (fence && (resourceOf(subject) !== resourceOf(fence.kind) || subject.namespace !== fence.namespace))
    return `only ${resourceOf(fence.kind)} in ${fence.namespace} may be changed here`;
  if (step.action !== 'edit') return undefined;
  if (isSensitive(subject) && step.edits.length > 0)
    return `an edit of ${resourceOf(subject)} is undone only from a Secret of reverify's own`;
  return objectionToEdits(step.edits);
}

export function objectionToEdits(edits: Edit[]): string | undefined {
  const forbidden = edits.find((edit) => !isWritable(edit.path) || marksAsRun(edit));
  return forbidden && `${describePath(forbidden.path)} may not be changed`;
}

/** Of the metadata, only a label or an annotation: an owner or a finalizer decides whether the object is deleted. */
export function isWritable(path: Path): boolean {
  const [top, map, key, ...deeper] = path;
  const plainKey = (map === 'labels' || map === 'annotations') && typeof key === 'string' && deeper.length === 0;
  const allowed =
    top === 'metadata' ? plainKey : typeof top === 'string' && !['apiVersion', 'kind', 'status'].includes(top);
  return allowed && !path.includes('__proto__');
}

/** Were the run's mark writable, a forged ledger could put it on anything and then delete that. */
export function marksAsRun(edit: Edit): boolean {
  const key = edit.path[0] === 'metadata' ? edit.path[2] : undefined;
  return key === runLabel || (key === projectMarkKey && JSON.stringify(edit).includes(projectMark('')));
}
