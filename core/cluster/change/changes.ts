import { isDeepStrictEqual } from 'node:util';
import { show } from '../../scenario/expectations.ts';
import { recordCommand } from '../../scenario/findings.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { hasStatus, ignoring } from '../connection/api.ts';
import type { Kind, KubeObject, Metadata, Name } from '../kinds.ts';
import { inBatch } from './batches.ts';
import { editsBetween } from './edits.ts';
import { passGate, RefusedWrite } from './gate.ts';
import { describePath, enclosingItem, includesAll, patchBetween, valueAt, withValueAt } from './json.ts';
import type { Json, Path } from './json.ts';
import { inLane } from './lanes.ts';
import type { StepsChange } from './ledger.ts';
import { createOnce, deleteObject, describeSubject, despiteConflicts, fetchSubject, isOwn } from './object-writes.ts';
import { rewriteField, sendPatch, subjectOf, type Field } from './object-writes.ts';
import { storedItem, withStoredItem, withStoredValue } from './step-edits.ts';
import { runLabel, type NewUndoStep, type Settle, type Subject } from './undo-step.ts';

export type Draft = {
  metadata: Pick<Metadata, 'name' | 'namespace' | 'labels' | 'annotations' | 'finalizers' | 'ownerReferences'>;
} & Record<string, unknown>;

export interface ChangeOptions {
  /** What to wait for after this change is undone. See `defineSettle`. */
  settle?: Settle;
}

interface Rewrite {
  /** Nothing is to be learnt from a dry run. */
  storedAsSent: boolean;
  decide: (present: Json) => Json;
  /** Hears the field's value as the server keeps it, and the one that it replaced. Says what the undo must know of it. */
  learn: (stored: Json, former: Json) => StepsChange | undefined;
}

/** A spec's writes through the API. Each first passes the gate, which puts its undo in the ledger. */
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
    return inLane(async () => {
      const passed = await passGate(this.cluster, { subject, after: object, settle, takesBatch: true });
      const sent = inBatch(object, passed.batch);
      recordCommand('equivalent', commands.create(sent));
      return createOnce<T>(api, subject, sent, ledger.runId).catch(async (error: unknown) => {
        if (hasStatus(error, 400, 403, 422) && !(await fetchSubject(api, subject))) await passed.retract();
        throw error;
      });
    });
  }

  /** Deletes something that is this run's, or that a controller replaces, without waiting for it to go. */
  delete(kind: Kind, name: Name): Promise<void> {
    return inLane(async () => {
      const { api, commands } = this.cluster;
      const subject = subjectOf(kind, name);
      const before = await fetchSubject(api, subject);
      if (before) await passGate(this.cluster, { subject, before });
      recordCommand('equivalent', commands.delete(subject));
      if (before) await deleteObject(api, subject, before);
    });
  }

  /** Sets one field, such as `['spec', 'replicas']` or `['spec', 'containers', { name: 'main' }, 'image']`. Null removes it. */
  set<T extends KubeObject>(
    kind: Kind<T>,
    name: Name,
    path: Path,
    value: Json,
    { settle }: ChangeOptions = {},
  ): Promise<T> {
    return inLane(async () => {
      const object = await this.cluster.get(kind, name);
      if (!isThroughMaps(object, path))
        return this.editInList(subjectOf(kind, name), object, path, () => value, settle);
      const { field, own, present: before } = await this.locate(kind, object, path);
      const undo = { action: 'revert' as const, ...field, before, written: [value] };
      await this.pass(object, field, value, undo, settle);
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
        learn: (stored) => {
          if (isOurs(stored)) return undefined;
          written.push(stored);
          return (steps) => withStoredValue(steps, field, stored);
        },
      });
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
  add<T extends KubeObject>(
    kind: Kind<T>,
    name: Name,
    path: Path,
    item: Json,
    { settle }: ChangeOptions = {},
  ): Promise<T> {
    return inLane(async () => {
      const [subject, object] = [subjectOf(kind, name), await this.cluster.get(kind, name)];
      let ours = item;
      const withItem = (list: Json): Json[] => {
        if (list !== null && !Array.isArray(list))
          throw new Error(`${describePath(path)} of ${describeSubject(subject)} is not a list.`);
        return list?.some((other) => includesAll(other, ours)) ? list : [...(list ?? []), item];
      };
      if (!isThroughMaps(object, path)) return this.editInList(subject, object, path, withItem, settle);
      const { field, own, present: before } = await this.locate(kind, object, path);
      // An item that was there already is not ours to take away.
      const wasThere = withItem(before) === before;
      await this.pass(
        object,
        field,
        withItem(before),
        wasThere ? undefined : { action: 'withdraw', ...field, item },
        wasThere ? undefined : settle,
      );
      recordCommand('equivalent', this.cluster.commands.set(field.subject, path, before, withItem(before)));
      return this.rewrite<T>(field, {
        storedAsSent: own || wasThere,
        decide: withItem,
        learn: (list, former) => {
          const [known, stored] = [ours, storedItem(ours, former, list)];
          if (isDeepStrictEqual(stored, known)) return undefined;
          if (Array.isArray(former) && former.some((other) => includesAll(other, stored)))
            throw new Inconclusive(
              `As stored, ${show(item)} cannot be told from an item that is in ${path.join('.')} of ${describeSubject(field.subject)} already.`,
            );
          ours = stored;
          return (steps) => withStoredItem(steps, field, known, stored);
        },
      });
    });
  }

  private async locate(
    kind: Kind,
    object: KubeObject,
    path: string[],
  ): Promise<{ field: Field; own: boolean; present: Json }> {
    const parentsMade = path
      .slice(1)
      .filter((_key, depth) => valueAt(object, path.slice(0, depth + 1)) === null).length;
    const field = {
      subject: subjectOf(kind, object.metadata),
      uid: object.metadata.uid ?? '',
      path,
      ...(parentsMade > 0 && { parentsMade }),
    };
    return { field, own: await isOwn(this.cluster.api, object, this.cluster.runId), present: valueAt(object, path) };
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
      const change = learn(valueAt(object, field.path), former);
      if (change) await (dryRun ? this.cluster.ledger.update(change) : this.cluster.ledger.amend(change));
      return object;
    };
    // 3.11, and webhooks with side effects, refuse a dry run.
    if (!storedAsSent) await write(true).catch(ignoring(400));
    return here().scope.finishFirst(write(false));
  }

  private async pass(
    before: KubeObject,
    { subject, path }: Field,
    value: Json,
    undo?: NewUndoStep,
    settle?: Settle,
  ): Promise<void> {
    await passGate(this.cluster, { subject, before, after: withValueAt(before, path, value), undo, settle });
  }

  /** A list is sent whole, so a dry run tells what changes in it, and the write holds only if nothing came between. */
  private editInList<T extends KubeObject>(
    subject: Subject,
    read: T,
    path: Path,
    decide: (present: Json) => Json,
    settle?: Settle,
  ): Promise<T> {
    const { api, commands } = this.cluster;
    return despiteConflicts([409], async (conflicts) => {
      const before = conflicts === 0 ? read : await this.cluster.get<T>(subject, subject);
      const item = enclosingItem(path);
      if (valueAt(before, item) === null) throw new RefusedWrite(subject, `it has no ${describePath(item)}`);
      const wanted = withValueAt(before, path, decide(valueAt(before, path)));
      const patch = patchBetween(before, wanted) as Record<string, Json>;
      const after = (await sendPatch(api, subject, before, patch, true).catch(ignoring(400))) ?? wanted;
      const undo = {
        action: 'rewind' as const,
        subject,
        uid: before.metadata.uid ?? '',
        edits: editsBetween(before, after),
      };
      await passGate(this.cluster, { subject, before, after, undo, settle });
      recordCommand('equivalent', commands.patch(subject, patch));
      return sendPatch(api, subject, before, patch, false);
    });
  }
}

function isThroughMaps(object: KubeObject, path: Path): path is string[] {
  return path.every((key, depth) => typeof key === 'string' && !Array.isArray(valueAt(object, path.slice(0, depth))));
}
