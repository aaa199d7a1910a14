import { done, pending, type Cluster } from 'reverify';
import { listSome } from 'reverify/domain';
import { countsOf, MachineGroup, type Size } from 'reverify/machine-api';
import { machinePools, poolLabel, type MachinePool } from './kinds.ts';
import { belongsTo, PoolWatch } from './pool-watch.ts';
import { Meddling } from './outside-scaling.ts';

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
    const meddling = new Meddling(this.target, group, replicas);
    const written = await this.hub.change.set(machinePools, { namespace, name }, ['spec', 'replicas'], replicas);
    await watch.catchUp();
    return new PoolResize({ ...written, spec: { ...written.spec, replicas } }, watch, group, meddling);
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
    private readonly sent: MachinePool,
    private readonly watch: PoolWatch,
    private readonly group: MachineGroup,
    private readonly meddling: Meddling,
  ) {
    this.replicas = sent.spec.replicas ?? 0;
  }

  /**
   * What the MachineSets ask for once Hive has followed. It is a regression if Hive does not, also where there is no
   * MachineSet: a Hive that cannot generate them has never labelled the installer's.
   */
  desiredReplicas(): Promise<number> {
    const { sent, watch, group, replicas } = this;
    return group.waitFor({
      who: 'Hive',
      to: `set the MachineSets of MachinePool ${sent.metadata.name} to ${replicas} replicas`,
      deadline: 'hiveSync',
      blame: 'product',
      alsoOver: watch.views,
      until: () => {
        this.requireUndisturbed();
        const { sets } = group;
        const { desired } = countsOf(sets);
        if (sets.length === 0)
          return pending(`no MachineSet on the target has the label ${poolLabel}=${sent.spec.name}`);
        if (desired === replicas) return done(desired);
        return pending(listSome(sets.map(({ metadata, spec }) => `${metadata.name} has ${spec.replicas ?? 0}`)));
      },
      explain: () => watch.explain(),
    });
  }

  /** The counts once the machines have followed. If they do not, that is the cloud's trouble. */
  settledSize(): Promise<Size> {
    return this.group.reaches(this.replicas, { over: this.watch.views, inspect: () => this.requireUndisturbed() });
  }

  private requireUndisturbed(): void {
    this.watch.requireAsSent(this.sent);
    this.meddling.requireNone();
  }
}
