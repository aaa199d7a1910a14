import { isDeepStrictEqual } from 'node:util';
import { show } from '../../scenario/expectations.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { ignoring } from '../connection/api.ts';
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
  type Field,
} from './object-writes.ts';
import { including, storedItem, withStoredItem, withStoredValue } from './step-edits.ts';
import {
  objectionTo,
  runLabel,
  type Json,
  type NewUndoStep,
  type Settle,
  type Subject,
  undoStepSchema,
} from './undo-step.ts';

export type Draft = { metadata: Pick<Metadata, 'name' | 'namespace' | 'labels' | 'annotations'> } & Record<
  string,
  unknown
>;

export interface ChangeOptions {
  /** What to wait for after this change is undone. See `defineSettle`. */
  settle?: Settle;
}

interface Rewrite {
  /** Nothing is to be learnt from a dry run. */
  storedAsSent: boolean;
  decide: (present: Json) => Json;
  /** Hears the field's value as the server keeps it, and the one that it replaced. */
  learn: (stored: Json, former: Json) => Promise<void>;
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
    const written = [value];
    const isOurs = (present: Json): boolean => written.some((form) => isDeepStrictEqual(form, present));
    const isCount = (given: Json): boolean => typeof given === 'number' && given > 0;
    return this.rewrite<T>(field, {
      storedAsSent: own || path[0] === 'metadata' || (isCount(before) && isCount(value)),
      decide: (present) => {
        if (isOurs(present)) return present;
        if (isDeepStrictEqual(present, before)) return value;
        throw new Inconclusive(
          `Someone else has just set ${path.join('.')} of ${describeSubject(field.subject)} to ${show(present)}.`,
        );
      },
      learn: async (stored) => {
        if (isOurs(stored)) return;
        written.push(stored);
        await this.cluster.ledger.update((steps) => withStoredValue(steps, field, stored));
      },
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
    let ours = item;
    const withItem = (list: Json): Json[] => {
      if (list !== null && !Array.isArray(list))
        throw new Error(`${path.join('.')} of ${describeSubject(field.subject)} is not a list.`);
      return list?.some((other) => includesAll(other, ours)) ? list : [...(list ?? []), item];
    };
    // An item that was there already is not ours to take away.
    const wasThere = withItem(before) === before;
    await this.prepare({ action: 'withdraw', ...field, item, settle }, own || wasThere);
    recordCommand('equivalent', this.cluster.commands.set(field.subject, path, before, withItem(before)));
    return this.rewrite<T>(field, {
      storedAsSent: own || wasThere,
      decide: withItem,
      learn: async (list, former) => {
        const [known, stored] = [ours, storedItem(ours, former, list)];
        if (isDeepStrictEqual(stored, known)) return;
        if (Array.isArray(former) && former.some((other) => includesAll(other, stored)))
          throw new Inconclusive(
            `As stored, ${show(item)} cannot be told from an item that is in ${path.join('.')} of ${describeSubject(field.subject)} already.`,
          );
        ours = stored;
        await this.cluster.ledger.update((steps) => withStoredItem(steps, field, known, stored));
      },
    });
  }

  private async locate(kind: Kind, name: Name, path: string[]): Promise<{ field: Field; own: boolean; present: Json }> {
    const object = await this.cluster.get(kind, name);
    const parentsMade = path
      .slice(1)
      .filter((_key, depth) => valueAt(object, path.slice(0, depth + 1)) === null).length;
    const field = {
      subject: subjectOf(kind, name),
      uid: object.metadata.uid ?? '',
      path,
      ...(parentsMade > 0 && { parentsMade }),
    };
    return { field, own: isFromRun(object, this.cluster.ledger.runId), present: valueAt(object, path) };
  }

  /**
   * Servers add defaults, drop empty values and respell quantities, and the undo must know the result as ours.
   * A dry run tells it beforehand, so that a kill just after the write does no harm.
   */
  private async rewrite<T extends KubeObject>(field: Field, { storedAsSent, decide, learn }: Rewrite): Promise<T> {
    const write = async (dryRun: boolean): Promise<T> => {
      let former: Json = null;
      const object = await rewriteField<T>(this.cluster.api, field, (present) => decide((former = present)), dryRun);
      if (!object) throw new Inconclusive(`${describeSubject(field.subject)} was deleted by someone else.`);
      await learn(valueAt(object, field.path), former);
      return object;
    };
    // 3.11, and webhooks with side effects, refuse a dry run.
    if (!storedAsSent) await write(true).catch(ignoring(400));
    return here().scope.finishFirst(write(false));
  }

  /** `covered` says that an earlier step already undoes this change. The ledger is still written, to prove the lock. */
  private async prepare(step: NewUndoStep, covered: boolean): Promise<void> {
    const { ledger } = this.cluster;
    const { scope } = here();
    scope.signal.throwIfAborted();
    if (!scope.mayWrite) throw new Error('A need only reads: change the cluster in the body of the check.');
    const numbered = { ...step, id: ++lastStepId };
    // A step that `restore` would refuse makes the whole ledger useless.
    const [flaw] = undoStepSchema.safeParse(JSON.parse(JSON.stringify(numbered))).error?.issues ?? [];
    const objection = flaw ? `its undo needs a valid ${flaw.path.join('.')}` : objectionTo(step, ledger.fence);
    if (objection) throw new Error(`Cannot change ${describeSubject(step.subject)}: ${objection}.`);
    await scope.finishFirst(
      ledger
        .acquire()
        .then(() => ledger.update((steps) => (covered && !step.settle ? steps : including(steps, numbered)))),
    );
  }
}

function subjectOf({ apiVersion, kind, plural }: Kind, { name, namespace }: Name): Subject {
  return { apiVersion, kind, plural, name, ...(namespace && { namespace }) };
}
