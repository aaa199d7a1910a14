import { conditionOf, Inconclusive, type Cluster, type Name, type View } from 'reverify';
import { nameOf, valueAt, type Watched } from 'reverify/domain';
import { requireField, type MachineSet } from 'reverify/machine-api';
import { requireHiveRunning } from './controller.ts';
import { whyUnmanaged } from './hub.ts';
import { clusterDeployments, machinePools, poolLabel, type ClusterDeployment, type MachinePool } from './kinds.ts';

/** The names of a pool's MachineSets differ by platform and release, so they are never computed. */
export function belongsTo({ spec, status }: MachinePool, { metadata }: MachineSet): boolean {
  return (
    metadata.labels?.[poolLabel] === spec.name || !!status?.machineSets?.some(({ name }) => name === metadata.name)
  );
}

const goodWhenTrue = ['MachineSetsGenerated', 'Synced'];

/** What Hive says is wrong with the pool. It may be about an earlier spec, and older releases say nothing. */
export function complaintsOf(pool: MachinePool | undefined): string[] {
  return (pool?.status?.conditions ?? [])
    .filter(({ type, status }) => status === (goodWhenTrue.includes(type) ? 'False' : 'True'))
    .map(({ type, status, reason, message }) => `Hive reports ${type}=${status}: ${message || reason}`);
}

/** Hive has generated the MachineSets, and the target will not take them. */
export function whyNotSynced(pool: MachinePool | undefined): string | undefined {
  const synced = conditionOf(pool, 'Synced');
  // A failure to generate leaves Synced as it was.
  if (!pool || synced?.status !== 'False' || conditionOf(pool, 'MachineSetsGenerated')?.status === 'False')
    return undefined;
  const advice = synced.message?.includes('already exists')
    ? ` Hive finds a pool's MachineSets by the label ${poolLabel}=${pool.spec.name}, which those of an adopted cluster lack.`
    : '';
  return `Hive cannot write the MachineSets of MachinePool ${nameOf(pool.metadata)} (Synced=False: ${synced.message || synced.reason}).${advice}`;
}

/** The hub's side of a wait on the target: a MachinePool and its ClusterDeployment, watched until the check ends. */
export class PoolWatch {
  private constructor(
    private readonly hub: Cluster,
    private readonly name: Name,
    private readonly pools: View<MachinePool>,
    private readonly deployments: View<ClusterDeployment>,
  ) {}

  static async of(hub: Cluster, { metadata, spec }: MachinePool): Promise<PoolWatch> {
    const [pools, deployments] = await Promise.all([
      hub.view(machinePools, { namespace: metadata.namespace, name: metadata.name }),
      hub.view(clusterDeployments, { namespace: metadata.namespace, name: spec.clusterDeploymentRef.name }),
    ]);
    return new PoolWatch(hub, metadata, pools, deployments);
  }

  get views(): Watched[] {
    return [this.pools, this.deployments];
  }

  get pool(): MachinePool | undefined {
    return this.pools.get(this.name);
  }

  /** After a write of our own, so that the pool as it was before is not taken for someone else's edit. */
  catchUp(): Promise<void> {
    return this.pools.sync();
  }

  /** Ends a wait once Hive has a reason of its own to leave the pool alone. */
  requireManaged(): MachinePool {
    const [deployment] = this.deployments.items;
    const unmanaged = deployment ? whyUnmanaged(deployment) : 'The ClusterDeployment was deleted.';
    if (unmanaged) throw new Inconclusive(unmanaged);
    const { pool } = this;
    if (!pool || pool.metadata.deletionTimestamp)
      throw new Inconclusive(`MachinePool ${nameOf(this.name)} was deleted by someone else.`);
    return pool;
  }

  /** Ends a wait also once the pool is not as it was sent, as when a webhook rewrites it or a GitOps tool puts it back. */
  requireAsSent(sent: MachinePool): MachinePool {
    const pool = this.requireManaged();
    for (const field of ['replicas', 'autoscaling', 'labels', 'taints'])
      requireField(this.hub, machinePools, pool, ['spec', field], valueAt(sent, ['spec', field]));
    return pool;
  }

  /** For a wait on Hive that stalls. Throws where Hive could not have done better. */
  async explain(): Promise<string[]> {
    const remarks = await requireHiveRunning(this.hub);
    const unsynced = whyNotSynced(this.pool);
    if (unsynced) throw new Inconclusive(unsynced);
    return [...complaintsOf(this.pool), ...remarks];
  }
}
