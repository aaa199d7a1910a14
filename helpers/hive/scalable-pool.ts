import type { Cluster } from '../cluster/cluster.ts';
import { done, pending } from '../cluster/observe/wait.ts';
import { MachineGroup } from '../machine-api/machine-group.ts';
import { countsOf } from '../machine-api/machine-state.ts';
import { expectEqual } from '../scenario/expectations.ts';
import { listSome } from '../scenario/outcomes.ts';
import { requireHiveRunning } from './hub.ts';
import { machinePools, poolLabel, type MachinePool } from './kinds.ts';
import { belongsTo, complaintsOf, PoolWatch } from './pool-watch.ts';

/** One away and back: down, or up where fewer than two workers would be left for the routers. */
export function sizesToTry(replicas: number): [number, number] {
  return [replicas < 3 ? replicas + 1 : replicas - 1, replicas];
}

/** One of the cluster's own MachinePools, with a fixed number of replicas. */
export class ScalablePool {
  readonly sizes: [number, number];
  private watching?: { watch: PoolWatch; group: MachineGroup };

  constructor(
    private readonly hub: Cluster,
    private readonly target: Cluster,
    private readonly pool: MachinePool,
  ) {
    // Whatever the field's comment says, Hive takes an absent count for zero.
    this.sizes = sizesToTry(pool.spec.replicas ?? 0);
  }

  /** Patches the object itself: Hive's webhook does not guard the scale subresource. */
  async scaleTo(replicas: number): Promise<PoolResize> {
    const { namespace = '', name } = this.pool.metadata;
    const { watch, group } = (this.watching ??= await this.startWatching());
    group.mark(`pool set to ${replicas}`);
    const path = ['spec', 'replicas'];
    const written = await this.hub.change.set(machinePools, { namespace, name }, path, replicas);
    await watch.catchUp();
    return new PoolResize(this.hub, written, watch, group);
  }

  private async startWatching(): Promise<{ watch: PoolWatch; group: MachineGroup }> {
    const watch = await PoolWatch.of(this.hub, this.pool);
    const group = await MachineGroup.watch(this.target, `Pool ${this.pool.spec.name}`, (set) =>
      belongsTo(watch.pool ?? this.pool, set),
    );
    return { watch, group };
  }
}

/** Judged on the target, since the pool's own status counts desired machines and lags by up to ten minutes. */
export class PoolResize {
  private readonly replicas: number;

  constructor(
    private readonly hub: Cluster,
    private readonly written: MachinePool,
    private readonly watch: PoolWatch,
    private readonly group: MachineGroup,
  ) {
    this.replicas = written.spec.replicas ?? 0;
  }

  /** Finding no MachineSet fails too: a Hive that cannot generate them has never labelled the installer's. */
  async expectDesired(): Promise<void> {
    const { written, watch, group, replicas } = this;
    await group.waitFor({
      who: 'Hive',
      to: `set the MachineSets of MachinePool ${written.metadata.name} to ${replicas} replicas`,
      deadline: 'hiveSync',
      blame: 'product',
      alsoOver: watch.views,
      until: () => {
        watch.requireAsWritten(written);
        const { sets } = group;
        if (sets.length === 0)
          return pending(`no MachineSet on the target has the label ${poolLabel}=${written.spec.name}`);
        if (countsOf(sets).desired === replicas) return done();
        return pending(listSome(sets.map(({ metadata, spec }) => `${metadata.name} has ${spec.replicas ?? 0}`)));
      },
      explain: () => requireHiveRunning(this.hub).then(() => complaintsOf(watch.pool)),
    });
    expectEqual('Replicas desired by the MachineSets', countsOf(group.sets).desired, replicas);
  }

  expectReady(): Promise<void> {
    const { written, watch, group, replicas } = this;
    return group.reaches(replicas, { over: watch.views, inspect: () => watch.requireAsWritten(written) });
  }
}
