import { z } from 'zod';
import { groupOf, resourceOf, type Kind } from '../kinds.ts';

export const runLabel = 'reverify.io/run';

const segment = z.string().regex(/^(?!\.+$)[^\s/%]{1,253}$/);
const subjectSchema = z.object({
  apiVersion: z.string().regex(/^([a-z\d][a-z\d.-]*\/)?v[a-z\d]+$/),
  kind: z.string().regex(/^[A-Za-z\d]+$/),
  plural: z.string().regex(/^[a-z\d]+$/),
  namespace: segment.optional(),
  name: segment,
});

const common = {
  /** Rises through the run. */
  id: z.int(),
  subject: subjectSchema,
  /** Names the wait that ends this step, and its arguments. */
  settle: z.object({ name: z.string(), args: z.record(z.string(), z.json()) }).optional(),
};
const field = {
  uid: z.string(),
  path: z.array(z.string().min(1)).min(1),
  /** How many of the maps around the field did not exist before. They go with it, where nothing else is in them. */
  parentsMade: z.int().positive().optional(),
};

export const undoStepSchema = z.discriminatedUnion('action', [
  /** Delete the object, if it carries the run's label. */
  z.object({ action: z.literal('delete'), ...common }),
  /** Give the field its value from before, if it still has one that the run wrote. Null is absence. */
  z.object({ action: z.literal('revert'), ...common, ...field, before: z.json(), written: z.array(z.json()) }),
  /** Take an item that the run added out of a list. */
  z.object({ action: z.literal('withdraw'), ...common, ...field, item: z.json() }),
]);

export type UndoStep = z.output<typeof undoStepSchema>;
export type Subject = UndoStep['subject'];
export type Settle = NonNullable<UndoStep['settle']>;
export type Json = z.output<ReturnType<typeof z.json>>;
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
    return `reverify never writes ${resource}`;
  }
  if (fence && (resource !== resourceOf(fence.kind) || subject.namespace !== fence.namespace)) {
    return `only ${resourceOf(fence.kind)} in ${fence.namespace} may be changed here`;
  }
  if (step.action === 'delete') return undefined;
  const [top, map, key, ...deeper] = step.path;
  // Were the run's label writable, a forged ledger could put it on anything and then delete that.
  const plainKey =
    (map === 'labels' || map === 'annotations') && key !== undefined && key !== runLabel && deeper.length === 0;
  const allowed = top === 'metadata' ? plainKey : !['apiVersion', 'kind', 'status'].includes(top ?? '');
  return allowed && !step.path.includes('__proto__') ? undefined : `${step.path.join('.')} may not be changed`;
}
