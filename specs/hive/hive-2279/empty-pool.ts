import { stringify } from 'yaml';
import type { Cluster } from '../../../helpers/cluster/cluster.ts';
import type { View } from '../../../helpers/cluster/observe/view.ts';
import { done, pending, waitFor, type WaitTerms } from '../../../helpers/cluster/observe/wait.ts';
import type { Taint } from '../../../helpers/cluster/kinds.ts';
import { inMachineApi, machineSets, type Labels, type MachineSet } from '../../../helpers/machine-api/kinds.ts';
import { expectFields } from '../../../helpers/scenario/expectations.ts';
import { attach } from '../../../helpers/scenario/findings.ts';
import { Inconclusive, listSome } from '../../../helpers/scenario/outcomes.ts';
import type { Hub } from '../../../helpers/cluster/hub.ts';
import { machinePools, poolLabel, type MachinePool } from '../../../helpers/hive/kinds.ts';
import { complaintsOf, PoolWatch } from '../../../helpers/hive/pool-watch.ts';

// An entry is a key that stands both for a node label and for a taint.

const labelsFor = (keys: string[]): Labels => Object.fromEntries(keys.map((key) => [key, 'true']));
const taintFor = (key: string): Taint => ({ key, value: 'true', effect: 'NoSchedule' });

function entriesOf({ spec: { template } }: MachineSet): Record<'labels' | 'taints', string[]> {
  return {
    labels: Object.keys(template.spec.metadata?.labels ?? {}).sort(),
    taints: (template.spec.taints ?? []).map(({ key }) => key).sort(),
  };
}

/** A MachinePool without replicas that a check may create. It launches nothing. */
export class NewPool {
  constructor(
    private readonly hub: Hub,
    private readonly target: Cluster,
    private readonly platform: MachinePool['spec']['platform'],
  ) {}

  /** Returns once Hive has made its MachineSets, with a label and a taint of this key. */
  async create(key: string): Promise<EmptyPool> {
    const { cluster: hub, deployment } = this.hub;
    const { namespace = '', name: deploymentName } = deployment.metadata;
    // Short, since it goes into a label value between the infrastructure's name and a zone.
    const name = hub.uniqueName('rv');
    const entries = { labels: labelsFor([key]), taints: [taintFor(key)] };
    const spec = { name, clusterDeploymentRef: { name: deploymentName }, platform: this.platform, replicas: 0 };
    const written = await hub.change.create(machinePools, {
      metadata: { namespace, name: `${deploymentName}-${name}` },
      spec: { ...spec, ...entries },
    });
    const sets = await this.target.view(machineSets, { ...inMachineApi, labels: `${poolLabel}=${name}` });
    const pool = new EmptyPool(hub, this.target, written, await PoolWatch.of(hub, written), sets);
    await pool.created(key);
    return pool;
  }
}

export class EmptyPool {
  constructor(
    private readonly hub: Cluster,
    private readonly target: Cluster,
    private written: MachinePool,
    private readonly watch: PoolWatch,
    private readonly sets: View<MachineSet>,
  ) {}

  /** A Hive that makes no MachineSets at all has another trouble than the one with labels and taints. */
  created(key: string): Promise<void> {
    return this.synced({ to: 'create the MachineSets', blame: 'cluster' }, { present: [key] });
  }

  /** Adds a label and a taint straight to the pool's MachineSets, as the target's own administrator would. */
  async addOnTarget(key: string): Promise<void> {
    const template = ['spec', 'template', 'spec'];
    for (const { metadata } of this.sets.items) {
      await this.target.change.set(machineSets, metadata, [...template, 'metadata', 'labels', key], 'true');
      await this.target.change.add(machineSets, metadata, [...template, 'taints'], taintFor(key));
    }
    // Later looks must not be at the sets as they were before this.
    await this.sets.sync();
  }

  /** Hive adds and removes in one write, so once the new entry has arrived the old one can be judged at once. */
  async replaceEntries(key: string): Promise<void> {
    await this.write(labelsFor([key]), [taintFor(key)]);
    await this.synced({ to: `add ${key} to the MachineSets`, blame: 'product' }, { present: [key] });
  }

  async removeEntries(): Promise<void> {
    const absent = Object.keys(this.written.spec.labels ?? {});
    await this.write(null, null);
    await this.synced({ to: `remove ${absent.join(', ')} from the MachineSets`, blame: 'product' }, { absent });
  }

  /** Of the keys that share a prefix with these, each MachineSet has exactly these, as labels and as taints. */
  expectEntries(...keys: string[]): void {
    const prefixes = keys.map((key) => key.slice(0, key.indexOf('/') + 1));
    const ours = (all: string[]): string[] => all.filter((key) => prefixes.some((prefix) => key.startsWith(prefix)));
    const sets = this.sets.items;
    if (sets.length === 0) throw new Inconclusive(`The MachineSets of pool ${this.written.spec.name} have gone.`);
    const excerpt = stringify(Object.fromEntries(sets.map((set) => [set.metadata.name, entriesOf(set)])));
    attach('Node labels and taints of the MachineSets', excerpt, { mediaType: 'application/yaml', excerpt });
    for (const set of sets) {
      const { labels, taints } = entriesOf(set);
      const expected = { labels: keys.toSorted(), taints: keys.toSorted() };
      expectFields(`MachineSet ${set.metadata.name}`, { labels: ours(labels), taints: ours(taints) }, expected);
    }
  }

  private async write(labels: Labels | null, taints: Taint[] | null): Promise<void> {
    const { metadata } = this.written;
    await this.hub.change.set(machinePools, metadata, ['spec', 'labels'], labels);
    this.written = await this.hub.change.set(machinePools, metadata, ['spec', 'taints'], taints);
    await this.watch.catchUp();
  }

  private synced(
    { to, blame }: Pick<WaitTerms, 'to' | 'blame'>,
    { present = [], absent = [] }: { present?: string[]; absent?: string[] },
  ): Promise<void> {
    const { watch, sets, written } = this;
    const isBehind = (set: MachineSet): boolean =>
      Object.values(entriesOf(set)).some(
        (keys) => present.some((key) => !keys.includes(key)) || absent.some((key) => keys.includes(key)),
      );
    return waitFor({
      who: 'Hive',
      to: `${to} of MachinePool ${written.metadata.name}`,
      deadline: 'hiveSync',
      blame,
      over: [sets, ...watch.views],
      until: () => {
        const { status } = watch.requireAsWritten(written);
        if (sets.items.length === 0) return pending('the pool has no MachineSet on the target');
        const behind = sets.items.filter(isBehind).map(({ metadata }) => metadata.name);
        if (behind.length > 0) return pending(`${listSome(behind)} has not followed`);
        return isRecorded(status, present, sets.items) ? done() : pending("the pool's status has not followed", 1);
      },
      explain: () => complaintsOf(watch.pool),
    });
  }
}

/**
 * Hive removes only the entries that it has recorded as its own, and records them after writing the MachineSets. An
 * edit in between would strand them even on a Hive with the fix. One without the fix keeps no such record.
 */
function isRecorded(status: MachinePool['status'], keys: string[], sets: MachineSet[]): boolean {
  const { machineSets: listed = [], ownedLabels, ownedTaints } = status ?? {};
  const taints = JSON.stringify(ownedTaints);
  return (
    listed.length === sets.length &&
    // Searched as text, since the first releases with the fix misspelled the fields of ownedTaints.
    keys.every((key) => (!ownedLabels || ownedLabels.includes(key)) && (!ownedTaints || taints.includes(`"${key}"`)))
  );
}
