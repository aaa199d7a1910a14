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
const field = {
  uid: z.string(),
  path: z.array(z.string().min(1)).min(1),
  /** How many of the maps around the field did not exist before. They go with it, where nothing else is in them. */
  parentsMade: z.int().positive().optional(),
};

const editSchema = z.object({
  path: z.array(z.union([z.string().min(1), z.int(), z.record(z.string(), z.union([z.string(), z.number()]))])).min(1),
  /** Null is absence. */
  before: z.json(),
  written: z.json(),
  /** What the check had written there before that. */
  earlier: z.array(z.json()).optional(),
  /** For an item that was taken out of a list: its index. */
  at: z.int().optional(),
  /** For an item that was added: there was no list before. */
  listMade: z.boolean().optional(),
});

export const undoStepSchema = z.discriminatedUnion('action', [
  /** Delete the object, if it is the run's, and take the spec's own `finalizers` off it and off all within it. */
  z.object({ action: z.literal('delete'), ...common, finalizers: z.array(z.string()).optional() }),
  /** Delete all of the subject's kind, in its namespace, that the run has labelled with this step's id. It was the first. */
  z.object({ action: z.literal('sweep'), ...common }),
  /** Give the field its value from before, if it still has one that the run wrote. Null is absence. */
  z.object({ action: z.literal('revert'), ...common, ...field, before: z.json(), written: z.array(z.json()) }),
  /** Take an item that the run added out of a list. */
  z.object({ action: z.literal('withdraw'), ...common, ...field, item: z.json() }),
  /** Revert several fields in one write, since they may be valid only together. */
  z.object({ action: z.literal('rewind'), ...common, uid: z.string(), edits: z.array(editSchema) }),
]);

export type UndoStep = z.output<typeof undoStepSchema>;
export type Subject = UndoStep['subject'];
export type Settle = NonNullable<UndoStep['settle']>;
export type Edit = z.output<typeof editSchema>;
export type NewUndoStep = UndoStep extends infer Each ? (Each extends UndoStep ? Omit<Each, 'id'> : never) : never;

/** Narrows what a ledger may cover. */
export interface Fence {
  kind: Kind;
  namespace: string;
}

/** Why this step may be neither recorded nor carried out, if so. */
export function objectionTo(step: NewUndoStep, fence?: Fence): string | undefined {
  const { subject } = step;
  const resource = resourceOf(subject);
  if (
    resource === 'secrets' ||
    /^(rbac\.authorization\.k8s\.io|(authorization|oauth)\.openshift\.io)$/.test(groupOf(subject))
  ) {
    return `reverify never writes ${resource} outside a check's own namespace`;
  }
  if (fence && (resource !== resourceOf(fence.kind) || subject.namespace !== fence.namespace)) {
    return `only ${resourceOf(fence.kind)} in ${fence.namespace} may be changed here`;
  }
  if (step.action === 'delete' || step.action === 'sweep') return undefined;
  const edits = step.action === 'rewind' ? step.edits : [step];
  const forbidden = edits.find((edit) => !isWritable(edit.path) || marksProject(edit));
  return forbidden && `${describePath(forbidden.path)} may not be changed`;
}

/** Were the run's label writable, a forged ledger could put it on anything and then delete that. */
function isWritable(path: Path): boolean {
  const [top, map, key, ...deeper] = path;
  const plainKey =
    (map === 'labels' || map === 'annotations') && typeof key === 'string' && key !== runLabel && deeper.length === 0;
  const allowed =
    top === 'metadata' ? plainKey : typeof top === 'string' && !['apiVersion', 'kind', 'status'].includes(top);
  return allowed && !path.includes('__proto__');
}

function marksProject(edit: { path: Path }): boolean {
  return edit.path.at(-1) === projectMarkKey && JSON.stringify(edit).includes(projectMark(''));
}
