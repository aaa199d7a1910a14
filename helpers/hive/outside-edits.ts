import { isDeepStrictEqual } from 'node:util';
import { premise, type Cluster, type View } from 'reverify';
import { whoWrote } from 'reverify/domain';
import { machineSets, type MachineSet } from 'reverify/machine-api';
import { poolLabel } from './kinds.ts';
import { entriesOf, taintsPath, type Entries } from './entries.ts';

/**
 * Tells Hive's writes to the entries of a pool's MachineSets from other people's. The server does not record who
 * removed a field, so a write is Hive's if it follows the pool, or if it left the taints with the sets' own maker.
 */
export class OutsideEdits {
  /** The keys that the pool has now, those that it has ever had, and those that were added on the target. */
  private inPool: string[];
  private readonly everInPool: Set<string>;
  private readonly onTarget = new Set<string>();
  private readonly known = new Map<string, Entries>();
  private readonly suspicions: Promise<string | undefined>[] = [];

  constructor(
    private readonly target: Cluster,
    private readonly sets: View<MachineSet>,
    keys: string[],
  ) {
    [this.inPool, this.everInPool] = [keys, new Set(keys)];
    sets.onChange(({ object, deleted }) => this.hear(object, deleted));
    premise("only Hive changes the labels and taints of the pool's MachineSets", async () =>
      (await Promise.all(this.suspicions)).find(Boolean),
    );
  }

  poolWillHave(keys: string[]): void {
    this.inPool = keys;
    for (const key of keys) this.everInPool.add(key);
  }

  /** Once the view has caught up with these writes of ours. */
  addedOnTarget(key: string, written: MachineSet[]): void {
    this.onTarget.add(key);
    for (const set of written) this.known.set(set.metadata.name, entriesOf(set));
    for (const set of this.sets.items) this.hear(set, false);
  }

  private hear(set: MachineSet, deleted: boolean): void {
    const { name } = set.metadata;
    const [before, after] = [this.known.get(name), entriesOf(set)];
    this.known.set(name, after);
    if (!before) return;
    if (deleted) return void this.suspicions.push(Promise.resolve(`Someone else deleted MachineSet ${name}.`));

    const onlyIn = (one: Entries, other: Entries): string[] =>
      (['labels', 'taints'] as const)
        .flatMap((field) => one[field].filter((key) => !other[field].includes(key)))
        .filter((key) => this.everInPool.has(key) || this.onTarget.has(key));
    const [lost, gained] = [onlyIn(before, after), onlyIn(after, before)];
    const followsPool =
      gained.some((key) => this.inPool.includes(key)) ||
      lost.some((key) => this.everInPool.has(key) && !this.inPool.includes(key));
    if (followsPool || lost.length + gained.length === 0) return;
    const [key] = [...lost, ...gained];
    const deed = lost.length > 0 ? `took ${key} off MachineSet ${name}` : `put ${key} back on MachineSet ${name}`;
    this.suspicions.push(this.unlessHive(set, deed, !isDeepStrictEqual(before.taints, after.taints)));
  }

  /** Asked at once, since the next write to the taints takes them over. */
  private async unlessHive({ metadata }: MachineSet, deed: string, inTaints: boolean): Promise<string | undefined> {
    const [writer, maker] = await Promise.all(
      [taintsPath, ['metadata', 'labels', poolLabel]].map((path) =>
        inTaints ? whoWrote(this.target, machineSets, metadata, path).catch(() => '') : Promise.resolve(''),
      ),
    );
    return writer && writer === maker ? undefined : `Someone else${writer} ${deed}.`;
  }
}
