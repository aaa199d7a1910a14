import { isDeepStrictEqual } from 'node:util';
import { show } from '../../scenario/expectations.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import type { Kind, KubeObject, Metadata, Name } from '../kinds.ts';
import {
  createOnce,
  deleteOwn,
  describeSubject,
  fetchSubject,
  includesAll,
  isFromRun,
  rewriteField,
  valueAt,
} from './object-writes.ts';
import {
  objectionTo,
  runLabel,
  type Json,
  type NewUndoStep,
  type Settle,
  type Subject,
  type UndoStep,
} from './undo-step.ts';

export type Draft = { metadata: Pick<Metadata, 'name' | 'namespace' | 'labels' | 'annotations'> } & Record<
  string,
  unknown
>;

export interface ChangeOptions {
  /** What to wait for after this change is undone. See `defineSettle`. */
  settle?: Settle;
}

let lastStepId = 0;

/** The id of the newest undo step, on any cluster. Steps above it belong to whatever runs next. */
export function undoMark(): number {
  return lastStepId;
}

/** The one place that writes to a cluster. Each write first puts its undo in the ledger. */
export class Changes {
  constructor(private readonly cluster: Cluster) {}

  /** Take the name from `cluster.uniqueName`. The run's label is added. */
  async create<T extends KubeObject>(kind: Kind<T>, draft: Draft, { settle }: ChangeOptions = {}): Promise<T> {
    const { api, ledger, commands } = this.cluster;
    const subject = subjectOf(kind, draft.metadata);
    const metadata = { ...draft.metadata, labels: { ...draft.metadata.labels, [runLabel]: ledger.runId } };
    const object = { apiVersion: kind.apiVersion, kind: kind.kind, ...draft, metadata };
    if (object.apiVersion !== kind.apiVersion || object.kind !== kind.kind)
      throw new Error(`The draft of ${describeSubject(subject)} names another kind.`);
    const inOwnNamespace = ledger.steps.some(
      (step) =>
        step.action === 'delete' && step.subject.plural === 'namespaces' && step.subject.name === subject.namespace,
    );
    await this.prepare({ action: 'delete', subject, settle }, inOwnNamespace);
    recordCommand('equivalent', commands.create(object));
    return createOnce<T>(api, subject, object, ledger.runId);
  }

  /** Deletes something that this run created, without waiting for it to go. */
  async delete(kind: Kind, name: Name): Promise<void> {
    const { api, ledger, commands } = this.cluster;
    const subject = subjectOf(kind, name);
    const object = await fetchSubject(api, subject);
    if (object && !isFromRun(object, ledger.runId))
      throw new Error(`${describeSubject(subject)} is not this run's, so it may not be deleted.`);
    await this.prepare({ action: 'delete', subject }, true);
    recordCommand('equivalent', commands.delete(subject));
    await deleteOwn(api, subject, ledger.runId);
  }

  /** Sets one field, such as `['spec', 'replicas']`. Null removes it. */
  async set<T extends KubeObject>(
    kind: Kind<T>,
    name: Name,
    path: string[],
    value: Json,
    { settle }: ChangeOptions = {},
  ): Promise<T> {
    const { field, own, present: before } = await this.locate(kind, name, path);
    await this.prepare({ action: 'revert', ...field, before, written: [value], settle }, own);
    recordCommand('equivalent', this.cluster.commands.set(field.subject, path, before, value));
    return this.rewrite<T>(field, (present) => {
      if (isDeepStrictEqual(present, before) || isDeepStrictEqual(present, value)) return value;
      throw new Inconclusive(
        `Someone else has just set ${path.join('.')} of ${describeSubject(field.subject)} to ${show(present)}.`,
      );
    });
  }

  label<T extends KubeObject>(
    kind: Kind<T>,
    name: Name,
    key: string,
    value: string | null,
    options?: ChangeOptions,
  ): Promise<T> {
    return this.set(kind, name, ['metadata', 'labels', key], value, options);
  }

  annotate<T extends KubeObject>(
    kind: Kind<T>,
    name: Name,
    key: string,
    value: string | null,
    options?: ChangeOptions,
  ): Promise<T> {
    return this.set(kind, name, ['metadata', 'annotations', key], value, options);
  }

  /** Adds an item to a list that others write too, such as a node's taints. */
  async add<T extends KubeObject>(
    kind: Kind<T>,
    name: Name,
    path: string[],
    item: Json,
    { settle }: ChangeOptions = {},
  ): Promise<T> {
    const { field, own, present: before } = await this.locate(kind, name, path);
    const withItem = (list: Json): Json[] => {
      if (list !== null && !Array.isArray(list))
        throw new Error(`${path.join('.')} of ${describeSubject(field.subject)} is not a list.`);
      return list?.some((other) => includesAll(other, item)) ? list : [...(list ?? []), item];
    };
    // An item that was there already is not ours to take away.
    const wasThere = withItem(before) === before;
    await this.prepare({ action: 'withdraw', ...field, item, settle }, own || wasThere);
    recordCommand('equivalent', this.cluster.commands.set(field.subject, path, before, withItem(before)));
    return this.rewrite<T>(field, withItem);
  }

  private async locate(kind: Kind, name: Name, path: string[]): Promise<{ field: Field; own: boolean; present: Json }> {
    const object = await this.cluster.get(kind, name);
    const field = { subject: subjectOf(kind, name), uid: object.metadata.uid ?? '', path };
    return { field, own: isFromRun(object, this.cluster.ledger.runId), present: valueAt(object, path) };
  }

  private async rewrite<T extends KubeObject>(field: Field, decide: (present: Json) => Json): Promise<T> {
    const object = await rewriteField<T>(this.cluster.api, field, decide);
    if (!object) throw new Inconclusive(`${describeSubject(field.subject)} was deleted by someone else.`);
    return object;
  }

  /** `covered` says that an earlier step already undoes this change. The ledger is still written, to prove the lock. */
  private async prepare(step: NewUndoStep, covered: boolean): Promise<void> {
    const { ledger } = this.cluster;
    const { scope } = here();
    scope.signal.throwIfAborted();
    if (!scope.mayWrite) throw new Error('A need only reads: change the cluster in the body of the check.');
    const objection = objectionTo(step, ledger.fence);
    if (objection) throw new Error(`Cannot change ${describeSubject(step.subject)}: ${objection}.`);
    const numbered = { ...step, id: ++lastStepId };
    await scope.finishFirst(
      ledger
        .acquire()
        .then(() => ledger.update((steps) => (covered && !step.settle ? steps : including(steps, numbered)))),
    );
  }
}

type Field = Pick<Extract<UndoStep, { action: 'revert' }>, 'subject' | 'uid' | 'path'>;

function subjectOf({ apiVersion, kind, plural }: Kind, { name, namespace }: Name): Subject {
  return { apiVersion, kind, plural, name, ...(namespace && { namespace }) };
}

/** A field that is set twice is reverted once, straight to its first value, unless someone else changed it between. */
function including(steps: UndoStep[], step: UndoStep): UndoStep[] {
  if (step.action !== 'revert') return [...steps, step];
  const earlier = steps.findLast(
    (other) => other.action === 'revert' && other.uid === step.uid && isDeepStrictEqual(other.path, step.path),
  );
  if (earlier?.action !== 'revert' || !earlier.written.some((value) => isDeepStrictEqual(value, step.before)))
    return [...steps, step];
  // The value that is being replaced stays listed, since the write may never happen.
  const merged = { ...earlier, written: [step.before, ...step.written], settle: step.settle ?? earlier.settle };
  return steps.map((other) => (other === earlier ? merged : other));
}
