import { ignoring } from '../../api/client.ts';
import { drain, podsToEvict } from '../../api/drain.ts';
import { nodes, pods, timestamp, type Pod } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { markNode } from './node-marks.ts';
import { pace, releases, type NodeMaintenance, type Status } from './release.ts';

const finalizer = 'foregroundDeleteNodeMaintenance';

/** Drains in passes, and writes the status only between them. */
export async function startController(context: Context): Promise<void> {
  const { api, era, faults, log } = context;
  const { kind } = releases[era];
  const passMs = faults.has('BZ-1812354') ? pace.slowPassMs : pace.passMs;
  const passes = new Map<string | undefined, number>();

  /** Refused, and only logged, if the object has changed since the pass read it. */
  async function report(read: NodeMaintenance, change: Status, left: Pod[]): Promise<NodeMaintenance | undefined> {
    const { evictionPods = 0, ...rest } = { ...read.status, ...change };
    const refs = left.map(({ metadata: { namespace, name } }) => ({ namespace, name }));
    const percent = evictionPods && Math.floor((100 * (evictionPods - left.length)) / evictionPods);
    const newer = {
      lastUpdate: timestamp(),
      pendingPodsRefs: refs,
      drainProgress: rest.phase === 'Succeeded' ? 100 : percent,
    };
    const fields = {
      ...rest,
      evictionPods,
      pendingPods: refs.map(({ name }) => name),
      ...(era === 'current' && newer),
    };
    const status = Object.fromEntries(
      Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
    );
    const written = await api.replace({ ...read, status }, 'status').catch(ignoring(404, 409));
    if (!written) log(`Failed to update NodeMaintenance ${read.metadata.name}: the object has been modified`);
    return written;
  }

  async function reconcile(name: string): Promise<void> {
    let maintenance = await api.get(kind, name);
    if (!maintenance) return;
    const { uid, finalizers = [], deletionTimestamp } = maintenance.metadata;
    const { nodeName } = maintenance.spec;
    const node = await api.get(nodes, nodeName);
    if (deletionTimestamp) {
      if (node) await markNode(context, node, false);
      await api.patch(maintenance, { metadata: { finalizers: finalizers.filter((other) => other !== finalizer) } });
      passes.delete(uid);
      return log(`Node ${nodeName} is out of maintenance`);
    }
    if (maintenance.status?.phase === 'Succeeded' || maintenance.status?.phase === 'Failed') return;
    if (!finalizers.includes(finalizer)) {
      const metadata = { ...maintenance.metadata, finalizers: [...finalizers, finalizer] };
      maintenance = await api.replace({ ...maintenance, metadata });
    }
    if (!node) {
      const phase = era === 'current' ? 'Failed' : 'Running';
      return void (await report(maintenance, { phase, lastError: `nodes "${nodeName}" not found` }, []));
    }
    if (!maintenance.status) {
      const totalpods = (await api.list(pods, { fieldSelector: `spec.nodeName=${nodeName}` })).length;
      const leaving = await podsToEvict(api, nodeName);
      maintenance = await report(maintenance, { phase: 'Running', evictionPods: leaving.length, totalpods }, leaving);
      if (!maintenance) return queue.add(name);
    }

    log(`Applying maintenance mode on node ${nodeName}`);
    await markNode(context, node, true);
    const stayed = await drain(api, nodeName, { log, timeoutMs: passMs });
    if (stayed.length === 0) {
      if (!(await report(maintenance, { phase: 'Succeeded' }, []))) queue.add(name);
      return;
    }
    const pass = (passes.get(uid) ?? 0) + 1;
    passes.set(uid, pass);
    // Today's operator starts the next pass at once, at times from a cached copy that is older than its own last write.
    const read = era === 'current' && pass % 4 === 2 ? outdated(maintenance) : maintenance;
    await report(read, { lastError: `drain did not complete: global timeout reached: ${passMs / 1000}s` }, stayed);
    queue.add(name, era === 'current' ? 0 : pace.pauseMs);
  }

  // The real operator has one worker, so maintenances take turns.
  let turn: Promise<unknown> = Promise.resolve();
  const queue: WorkQueue = new WorkQueue(log, (name) => {
    const mine = turn.then(() => reconcile(name));
    turn = mine.catch(() => undefined);
    return mine;
  });
  (await api.watch(kind)).onChange(({ metadata }, { previous }) => {
    if (!previous || metadata.deletionTimestamp) queue.add(metadata.name);
  });
}

function outdated(object: NodeMaintenance): NodeMaintenance {
  return { ...object, metadata: { ...object.metadata, resourceVersion: '1' } };
}
