import { isDeepStrictEqual } from 'node:util';
import { recordCommand } from '../../scenario/findings.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import type { Cluster } from '../cluster.ts';
import { hasStatus, ignoring } from '../connection/api.ts';
import { asServed } from '../discovery.ts';
import { internal } from '../internal.ts';
import type { Kind, KubeObject, Metadata, Name } from '../kinds.ts';
import { inBatch } from './batches.ts';
import { refuseWrite } from './consent.ts';
import { additionOf, editsBetween } from './edits.ts';
import { isOwnNamespace, passGate } from './gate.ts';
import { describePath, enclosingItem, includesAll, patchBetween, valueAt, withValueAt } from './json.ts';
import type { Json, Path } from './json.ts';
import { inLane } from './lanes.ts';
import { createOnce, deleteObject, describeSubject, despiteConflicts, fetchSubject } from './object-writes.ts';
import { isFromRun, sendPatch, subjectOf } from './object-writes.ts';
import { noteIfUnlabelled } from './recording.ts';
import { runLabel, type Edit, type Settle, type Subject } from './undo-step.ts';
import { isVirtual } from './virtual.ts';

export type Draft = {
  metadata: Pick<Metadata, 'name' | 'namespace' | 'labels' | 'annotations' | 'finalizers' | 'ownerReferences'>;
} & Record<string, unknown>;

export interface ChangeOptions {
  /** What to wait for after this change is undone. See `defineSettle`. */
  settle?: Settle;
}

interface FieldEdit extends ChangeOptions {
  path: Path;
  decide: (present: Json, subject: Subject) => Json;
  /** Whether the new value replaces the one that was first read, so that nobody may change that meanwhile. */
  overwrites: boolean;
  editsOf: (before: KubeObject, after: KubeObject) => Edit[];
  command: (subject: Subject, before: KubeObject) => string;
}

/** A spec's writes through the API. Each first passes the gate, which puts its undo in the ledger. */
export class Changes {
  constructor(private readonly cluster: Cluster) {}

  /** Take the name from `cluster.uniqueName`. The run's label is added. */
  async create<T extends KubeObject>(kind: Kind<T>, draft: Draft, { settle }: ChangeOptions = {}): Promise<T> {
    const { cluster } = this;
    const { api } = cluster[internal];
    const { runId, commands } = cluster;
    const metadata = { ...draft.metadata, labels: { ...draft.metadata.labels, [runLabel]: runId } };
    const object = { apiVersion: kind.apiVersion, kind: kind.kind, ...draft, metadata };
    if (object.apiVersion !== kind.apiVersion || object.kind !== kind.kind)
      throw new Error(`The draft of ${describeSubject(subjectOf(kind, metadata))} names another kind.`);
    return this.write(kind, metadata, async (subject, inside) => {
      const recorded = await passGate(cluster, { subject, after: object, settle, inside, takesBatch: true });
      const sent = inBatch(object, recorded.batch);
      recordCommand('equivalent', commands.create(sent));
      const created = await createOnce<T>(api, subject, sent, runId).catch(async (error: unknown) => {
        if (hasStatus(error, 400, 403, 422) && !(await fetchSubject(api, subject))) await recorded.retract();
        throw error;
      });
      if (!inside && !isVirtual(subject)) noteIfUnlabelled(cluster, subject, created);
      return created;
    });
  }

  /** It does not wait for the object to go. Deleting someone's is permanent, unless a controller replaces it. */
  delete(kind: Kind, name: Name): Promise<void> {
    const { api } = this.cluster[internal];
    const { commands } = this.cluster;
    return this.write(kind, name, async (subject, inside) => {
      const before = await fetchSubject(api, subject);
      const recorded = before && (await passGate(this.cluster, { subject, before, inside }));
      recordCommand('equivalent', commands.delete(subject));
      if (!before) return;
      await deleteObject(api, subject, before).catch(async (error: unknown) => {
        if (hasStatus(error, 400, 403, 422)) await recorded?.retract();
        throw error;
      });
    });
  }

  /** Sets one field, such as `['spec', 'replicas']` or `['spec', 'containers', { name: 'main' }, 'image']`. Null removes it. */
  set<T extends KubeObject>(kind: Kind<T>, name: Name, path: Path, value: Json, options?: ChangeOptions): Promise<T> {
    return this.edit(kind, name, {
      ...options,
      path,
      decide: () => value,
      overwrites: true,
      editsOf: editsBetween,
      command: (subject, before) => this.cluster.commands.set(subject, before, path, value),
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

  /** Adds an item to a list that others write too, such as a node's taints. One that is there already stays theirs. */
  add<T extends KubeObject>(kind: Kind<T>, name: Name, path: Path, item: Json, options?: ChangeOptions): Promise<T> {
    return this.edit(kind, name, {
      ...options,
      path,
      decide: (list, subject) => {
        if (list !== null && !Array.isArray(list))
          throw new Error(`${describePath(path)} of ${describeSubject(subject)} is not a list.`);
        return list?.some((other) => includesAll(other, item)) ? list : [...(list ?? []), item];
      },
      overwrites: false,
      editsOf: (before, after) => additionOf(item, path, before, after),
      command: (subject, before) =>
        valueAt(before, path)
          ? this.cluster.commands.set(subject, before, [...path, [item]], item)
          : this.cluster.commands.set(subject, before, path, [item]),
    });
  }

  private write<T>(kind: Kind, name: Name, work: (subject: Subject, inside: boolean) => Promise<T>): Promise<T> {
    const send = async (): Promise<T> =>
      work(
        subjectOf(await asServed(this.cluster[internal].api, kind), name),
        await isOwnNamespace(this.cluster, name.namespace),
      );
    return here().scope.track(`the write to ${describeSubject(subjectOf(kind, name))}`, () => inLane(send));
  }

  /** The write holds only if nothing came between it and the read, and otherwise starts again. */
  private edit<T extends KubeObject>(kind: Kind<T>, name: Name, edit: FieldEdit): Promise<T> {
    const { cluster } = this;
    const { path, decide, editsOf, settle } = edit;
    let last: { before: T; after: T } | undefined;
    return this.write(kind, name, (subject, inside) =>
      despiteConflicts([409], async () => {
        const before = await cluster.get<T>(subject, subject);
        const [item, present] = [enclosingItem(path), valueAt(before, path)];
        if (valueAt(before, item) === null) refuseWrite(subject, `it has no ${describePath(item)}`);
        if (last) {
          const isAsIn = (object: T): boolean => isDeepStrictEqual(valueAt(object, path), present);
          if (before.metadata.uid !== last.before.metadata.uid)
            throw new Inconclusive(`${describeSubject(subject)} was deleted by someone else.`);
          // The conflict was with our own write, whose answer was lost.
          if (isAsIn(last.after)) return before;
          if (edit.overwrites && !isAsIn(last.before))
            throw new Inconclusive(`Someone else has just set ${describePath(path)} of ${describeSubject(subject)}.`);
        }

        const wanted = withValueAt(before, path, decide(present, subject));
        const patch = patchBetween(before, wanted) as Record<string, Json>;
        const isOwn = inside || isFromRun(before, cluster.runId);
        // Servers add defaults and respell values, and the undo must know the result as ours even after a kill.
        // 3.11, and webhooks with side effects, refuse a dry run.
        const previews = !isOwn && path[0] !== 'metadata' && !isVirtual(subject);
        const preview =
          previews && (await sendPatch(cluster[internal].api, subject, before, patch, true).catch(ignoring(400)));
        const after = preview || wanted;
        const edits = editsOf(before, after);
        const recorded = await passGate(cluster, { subject, before, after, edits, settle, inside });
        recordCommand('equivalent', edit.command(subject, before));
        if (Object.keys(patch).length === 0) return before;

        last = { before, after };
        const send = async (): Promise<T> => {
          const stored = await sendPatch(cluster[internal].api, subject, before, patch, false);
          if (!isDeepStrictEqual(editsOf(before, stored), edits)) await recorded.amend(editsOf(before, stored));
          return stored;
        };
        return here()
          .scope.finishFirst(send())
          .catch(async (error: unknown) => {
            if (hasStatus(error, 400, 403, 422)) await recorded.retract();
            throw error;
          });
      }),
    );
  }
}
