import { Inconclusive, premise, type Cluster } from 'reverify';
import { whoWrote } from 'reverify/domain';
import {
  countsOf,
  Interference,
  isAutoscaled,
  machineSets,
  type MachineGroup,
  type MachineSet,
} from 'reverify/machine-api';

/** What others do to a pool's MachineSets while Hive is to bring them to this many replicas. */
export class Meddling {
  private found?: Inconclusive;

  constructor(target: Cluster, group: MachineGroup, replicas: number) {
    const sizes = new Map(group.sets.map(({ metadata, spec }) => [metadata.name, spec.replicas]));
    const culprit = ({ metadata }: MachineSet): Promise<string> =>
      whoWrote(target, machineSets, metadata, ['spec', 'replicas']);
    let hasFollowed = false;
    let autoscaled: MachineSet | undefined;
    // Each change is heard, since a size that is put back at once may never be seen by a wait.
    group.views.sets.onChange(({ object: set, deleted }) => {
      const { name } = set.metadata;
      const { desired } = countsOf(group.sets);
      if (deleted && sizes.has(name)) {
        // A Hive that generates no MachineSets deletes those with its label, so only a later deletion is another's.
        if (hasFollowed) this.found ??= new Inconclusive(`Someone else deleted MachineSet ${name}.`);
        return;
      }
      if (!group.sets.includes(set) || sizes.get(name) === set.spec.replicas) return;
      sizes.set(name, set.spec.replicas);
      if (isAutoscaled(set)) autoscaled = set;
      if (hasFollowed && desired !== replicas) {
        const deed = `set MachineSet ${name} to ${set.spec.replicas} replicas after Hive had resized it. Is a GitOps tool or an autoscaler at work on the target?`;
        this.found ??= new Interference(deed, () => culprit(set));
      }
      hasFollowed ||= desired === replicas;
    });
    premise(
      "no autoscaler resizes the pool's MachineSets",
      async () =>
        autoscaled &&
        `MachineSet ${autoscaled.metadata.name} is autoscaled, and was resized${await culprit(autoscaled)}.`,
    );
  }

  requireNone(): void {
    if (this.found) throw this.found;
  }
}
