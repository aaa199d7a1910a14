import { stringify } from 'yaml';
import { attach, done, Inconclusive, pending, waitFor, type Cluster, type View, type WaitTerms } from 'reverify';
import { listSome, type Hub } from 'reverify/domain';
import { inMachineApi, machineSets, namingCulprit, type MachineSet } from 'reverify/machine-api';
import { machinePools, poolLabel, type MachinePool } from './kinds.ts';
import { PoolWatch } from './pool-watch.ts';
import { entriesOf, labelsFor, labelsPath, taintFor, taintsPath, type Entries } from './entries.ts';
import { OutsideEdits } from './outside-edits.ts';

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
    const sent = { ...written, spec: { ...written.spec, ...spec, ...entries } };
    const pool = new EmptyPool(hub, this.target, sent, await PoolWatch.of(hub, written), sets);
    await pool.created(key);
    return pool;
  }
}

export class EmptyPool {
  private readonly outsideEdits: OutsideEdits;

  constructor(
    private readonly hub: Cluster,
    private readonly target: Cluster,
    private sent: MachinePool,
    private readonly watch: PoolWatch,
    private readonly sets: View<MachineSet>,
  ) {
    this.outsideEdits = new OutsideEdits(target, sets, Object.keys(sent.spec.labels ?? {}));
  }

  /** A Hive that makes no MachineSets at all has another trouble than the one with labels and taints. */
  created(key: string): Promise<void> {
    return this.synced({ to: 'create the MachineSets', blame: 'cluster' }, { present: [key] });
  }

  /** Adds a label and a taint straight to the pool's MachineSets, as the target's own administrator would. */
  async addOnTarget(key: string): Promise<void> {
    const written: MachineSet[] = [];
    for (const { metadata } of this.sets.items) {
      const labelled = await this.target.change.set(machineSets, metadata, [...labelsPath, key], 'true');
      const tainted = await this.target.change.add(machineSets, metadata, taintsPath, taintFor(key));
      if (!entriesOf(labelled).labels.includes(key) || !entriesOf(tainted).taints.includes(key))
        throw new Inconclusive(
          `MachineSet ${metadata.name} was stored without ${key}. Does an admission webhook remove it?`,
        );
      written.push(tainted);
    }
    // Later looks must not be at the sets as they were before this.
    await this.sets.sync();
    this.outsideEdits.addedOnTarget(key, written);
  }

  /** Hive adds and removes in one write, so once the new entry has arrived the old one can be judged at once. */
  async replaceEntries(key: string): Promise<void> {
    await this.write([key]);
    await this.synced({ to: `add ${key} to the MachineSets`, blame: 'product' }, { present: [key] });
  }

  async removeEntries(): Promise<void> {
    const absent = Object.keys(this.sent.spec.labels ?? {});
    await this.write([]);
    await this.synced({ to: `remove ${absent.join(', ')} from the MachineSets`, blame: 'product' }, { absent });
  }

  /** For each MachineSet, the keys of its node labels and taints that start with one of these. */
  entries(...prefixes: string[]): (Entries & { machineSet: string })[] {
    const ours = (all: string[]): string[] => all.filter((key) => prefixes.some((prefix) => key.startsWith(prefix)));
    const sets = this.sets.items;
    if (sets.length === 0) throw new Inconclusive(`The MachineSets of pool ${this.sent.spec.name} have gone.`);
    const excerpt = stringify(Object.fromEntries(sets.map((set) => [set.metadata.name, entriesOf(set)])));
    attach('Node labels and taints of the MachineSets', excerpt, { mediaType: 'application/yaml', excerpt });
    return sets.map((set) => {
      const { labels, taints } = entriesOf(set);
      return { machineSet: set.metadata.name, labels: ours(labels), taints: ours(taints) };
    });
  }

  private async write(keys: string[]): Promise<void> {
    const { metadata, spec } = this.sent;
    const [labels, taints] = keys.length > 0 ? [labelsFor(keys), keys.map(taintFor)] : [];
    this.outsideEdits.poolWillHave(keys);
    await this.hub.change.set(machinePools, metadata, ['spec', 'labels'], labels ?? null);
    await this.hub.change.set(machinePools, metadata, ['spec', 'taints'], taints ?? null);
    this.sent = { ...this.sent, spec: { ...spec, labels, taints } };
    await this.watch.catchUp();
  }

  private synced(
    { to, blame }: Pick<WaitTerms, 'to' | 'blame'>,
    { present = [], absent = [] }: { present?: string[]; absent?: string[] },
  ): Promise<void> {
    const { watch, sets, sent } = this;
    const isBehind = (set: MachineSet): boolean =>
      Object.values(entriesOf(set)).some(
        (keys) => present.some((key) => !keys.includes(key)) || absent.some((key) => keys.includes(key)),
      );
    const wait = waitFor({
      who: 'Hive',
      to: `${to} of MachinePool ${sent.metadata.name}`,
      deadline: 'hiveSync',
      blame,
      over: [sets, ...watch.views],
      until: () => {
        const { status } = watch.requireAsSent(sent);
        if (sets.items.length === 0) return pending('the pool has no MachineSet on the target');
        const behind = sets.items.filter(isBehind).map(({ metadata }) => metadata.name);
        if (behind.length > 0) return pending(`${listSome(behind)} has not followed`);
        return isRecorded(status, present, sets.items) ? done() : pending("the pool's status has not followed", 1);
      },
      explain: () => watch.explain(),
    });
    return namingCulprit(wait);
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
