// The undo of batches.
import { recordCommand } from '../../scenario/findings.ts';
import type { Cluster } from '../cluster.ts';
import { ignoring } from '../connection/api.ts';
import { internal } from '../internal.ts';
import { resourceOf, type KubeObject, type Query } from '../kinds.ts';
import { done, pending, waitFor } from '../observe/wait.ts';
import { batchOf, selectorOf, type Sweep } from './batches.ts';
import { deleteObject, describeSubject, isFromRun, subjectOf } from './object-writes.ts';

/** Sent together, after one proof of the lock. */
const deletionsAtOnce = 20;

/** Batches that were open together hold objects in any order, so all are deleted before any is waited for. */
export async function sweep(cluster: Cluster, sweeps: Sweep[], runId: string, isLocked: boolean): Promise<void> {
  const deleted = new Map<Sweep, KubeObject[]>();
  for (const step of sweeps) deleted.set(step, await deleteBatch(cluster, step, runId, isLocked));
  for (const [step, objects] of deleted) if (objects.length > 0) await allGone(cluster, step, runId, objects);
}

function queryFor(step: Sweep, runId: string): Query {
  return { namespace: step.subject.namespace, labels: selectorOf(step, runId) };
}

async function deleteBatch(cluster: Cluster, step: Sweep, runId: string, isLocked: boolean): Promise<KubeObject[]> {
  const { api, ledger } = cluster[internal];
  const { commands } = cluster;
  const listed = await cluster.list<KubeObject>(step.subject, queryFor(step, runId)).catch(ignoring(404));
  // An aggregated API may ignore the selector.
  const objects = (listed ?? []).filter((object) => isFromRun(object, runId) && batchOf(object) === String(step.id));
  commands.undo(step, runId).forEach((line) => recordCommand('equivalent', line));
  for (let from = 0; from < objects.length; from += deletionsAtOnce) {
    if (isLocked) await ledger.update();
    const some = objects.slice(from, from + deletionsAtOnce);
    await Promise.all(some.map((object) => deleteObject(api, subjectOf(step.subject, object.metadata), object)));
  }
  return objects;
}

async function allGone(cluster: Cluster, step: Sweep, runId: string, deleted: KubeObject[]): Promise<void> {
  const uids = new Set(deleted.map(({ metadata }) => metadata.uid));
  using view = await cluster.view<KubeObject>(step.subject, queryFor(step, runId));
  await waitFor({
    who: `${uids.size} ${resourceOf(step.subject)}`,
    to: 'go away',
    deadline: 'deletion',
    blame: 'cluster',
    over: [view],
    until: () => {
      const left = view.items.filter(({ metadata }) => uids.has(metadata.uid));
      if (!left[0]) return done();
      const { metadata } = left[0];
      const held = metadata.finalizers?.length ? `, held by the finalizer ${metadata.finalizers.join(', ')}` : '';
      const example = describeSubject(subjectOf(step.subject, metadata));
      return pending(`${left.length} left, such as ${example}${held}`, uids.size - left.length);
    },
  });
}
