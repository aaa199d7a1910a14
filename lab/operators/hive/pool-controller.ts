import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../../api/client.ts';
import { dated, keyOf, type Taint } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { group as machineGroup, machines, machineSets, namespace, type MachineSet } from '../machine-api/kinds.ts';
import { workerSet } from '../machine-api/manifests.ts';
import {
  clusterDeployments,
  group,
  machinePools,
  poolLabel,
  type ClusterDeployment,
  type MachinePool,
} from './kinds.ts';

const finalizer = `${group}/remotemachineset`;
/** Hive calls the cloud before it writes the target, and reads the target before it writes the pool's status. */
const roundTripMs = 200;
/** Hive does not watch the target, so the pool's ready count lags. */
const unreadyRequeueMs = 10_000;

/** Hive passes these over without a word on the pool. */
function isPassedOver({ metadata: { annotations = {} }, spec, status }: ClusterDeployment): boolean {
  const paused = ['syncset-pause', 'reconcile-pause'].some((key) =>
    /^(1|t|true)$/i.test(annotations[`${group}/${key}`] ?? ''),
  );
  const reachable = status?.conditions?.some(({ type, status }) => type === 'Unreachable' && status === 'False');
  return paused || `${group}/relocate` in annotations || !spec.installed || !reachable;
}

/** Resolves once every pool has had its first turn. */
export async function startPoolController(context: Context): Promise<void> {
  const { api, target, clusterId, infrastructureName, era, faults, log } = context;
  const [view, deployments] = await Promise.all([api.watch(machinePools), api.watch(clusterDeployments)]);
  const keepsOwnership = !faults.has('HIVE-2279');

  /** The pool's entries are merged in. Of the others, only those that it has recorded as its own are taken out. */
  function syncSet({ spec, status }: MachinePool, set: MachineSet): Promise<MachineSet> {
    const { autoscaling, labels, taints = [] } = spec;
    const isAmong = (taint: Taint, list: Taint[]): boolean =>
      list.some(({ key, effect }) => key === taint.key && effect === taint.effect);
    return target.update(set, ({ spec: { replicas: present = 0, template } }) => {
      const replicas = autoscaling
        ? Math.min(Math.max(present, autoscaling.minReplicas), autoscaling.maxReplicas)
        : (spec.replicas ?? 0);
      const dropped = Object.fromEntries((status?.ownedLabels ?? []).map((key) => [key, null]));
      const kept = (template.spec.taints ?? []).filter(
        (taint) => !isAmong(taint, [...taints, ...(status?.ownedTaints ?? [])]),
      );
      const merged = [...kept, ...taints].sort((one, other) => one.key.localeCompare(other.key));
      const machine = { metadata: { labels: { ...dropped, ...labels } }, taints: merged.length > 0 ? merged : null };
      return {
        metadata: { labels: { [poolLabel]: spec.name, [`${group}/managed`]: 'true' } },
        spec: { replicas, template: { spec: machine } },
      };
    });
  }

  /** Fails if the pool was edited meanwhile, and what this turn would have recorded is then lost. */
  async function report(pool: MachinePool, status: object, failure?: string, unsynced?: string): Promise<void> {
    const generated = failure
      ? { status: 'False', reason: 'MachineSetGenerationFailed', message: failure }
      : { status: 'True', reason: 'MachineSetGenerationSucceeded' };
    const synced = unsynced
      ? { status: 'False', reason: 'MachineSetSyncFailed', message: unsynced }
      : { status: 'True', reason: 'SyncSucceeded' };
    const conditions = dated(
      [
        { type: 'NotEnoughReplicas', status: 'Unknown', reason: 'Initialized' },
        ...(era === 'current' ? [{ type: 'MachineSetsGenerated', ...generated }] : []),
        ...(era === 'current' && !failure ? [{ type: 'Synced', ...synced }] : []),
      ],
      pool.status?.conditions,
    );
    const { resourceVersion } = pool.metadata;
    await api.patch(pool, { metadata: { resourceVersion }, status: { ...status, conditions } }, 'status');
  }

  async function sync(key: string): Promise<void> {
    const pool = view.get(key);
    const deployment = pool && deployments.get(`${pool.metadata.namespace}/${pool.spec.clusterDeploymentRef.name}`);
    if (!pool || deployment?.spec.clusterMetadata?.clusterID !== clusterId || isPassedOver(deployment)) return;
    const { metadata, spec } = pool;
    if (!metadata.finalizers) {
      if (metadata.deletionTimestamp) return;
      await api.patch(pool, { metadata: { finalizers: [finalizer], resourceVersion: metadata.resourceVersion } });
      return sync(key);
    }
    const labelSelector = `${machineGroup}/cluster-api-machine-type=master`;
    if ((await target.list(machines, { namespace, labelSelector })).length === 0)
      return log('no master machines in cluster');
    await sleep(roundTripMs);

    const name = `${infrastructureName}-${spec.name}-0`;
    const [found] = await target.list(machineSets, { namespace, labelSelector: `${poolLabel}=${spec.name}` });
    if (metadata.deletionTimestamp) {
      if (found) await target.delete(found);
      if (view.get(key)) await api.patch(pool, { metadata: { finalizers: null } });
      return;
    }
    if (faults.has('BZ-1880443')) {
      const failure = 'failed to generate machinesets: unable to load clouds.yaml: no clouds.yml file found';
      log(`could not generate machinesets: ${failure}`);
      return report(pool, {}, failure);
    }

    const draft = workerSet(context, name, 0);
    draft.metadata.labels = { ...draft.metadata.labels, [poolLabel]: spec.name };
    const present = found ?? (await target.create(draft).catch(ignoring(409)));
    if (!present) return report(pool, {}, undefined, `machinesets.${machineGroup} "${name}" already exists`);
    const set = await syncSet(pool, present);
    await sleep(roundTripMs);
    const { replicas = 0 } = set.spec;
    const { readyReplicas } = set.status ?? {};
    const { minReplicas, maxReplicas } = spec.autoscaling ?? { minReplicas: replicas, maxReplicas: replicas };
    const ownedLabels = spec.labels ? Object.keys(spec.labels) : null;
    const ownedTaints = spec.taints?.map(({ key, effect }) => ({ key, effect })) ?? null;
    await report(pool, {
      replicas: replicas || null,
      machineSets: [{ name: set.metadata.name, replicas, minReplicas, maxReplicas, readyReplicas }],
      ...(keepsOwnership && { ownedLabels, ownedTaints }),
    });
    if ((readyReplicas ?? 0) !== replicas) queue.add(key, unreadyRequeueMs);
  }

  const queue = new WorkQueue(log, sync);
  for (const pool of view.all()) await sync(keyOf(pool));
  view.onChange((pool) => queue.add(keyOf(pool)));
  deployments.onChange(() => view.all().forEach((pool) => queue.add(keyOf(pool))));
}
