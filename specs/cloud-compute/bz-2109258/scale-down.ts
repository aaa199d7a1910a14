import { Inconclusive, type Cluster } from 'reverify';
import { whoWrote } from 'reverify/domain';
import {
  Interference,
  isLeaving,
  machines,
  machineSets,
  requireField,
  type Machine,
  type OwnMachineSet,
} from 'reverify/machine-api';

export const oldAnnotation = 'machine.openshift.io/cluster-api-delete-machine';
const deleteAnnotations = [oldAnnotation, 'machine.openshift.io/delete-machine'];

/**
 * Scales a set with the policy Newest from two Machines to one, of which the older is annotated. Which one goes says
 * something, for better or worse, only if nobody else has a hand in it, so the set's waits end if someone does.
 */
export async function scaleDownAlone(
  cluster: Cluster,
  set: OwnMachineSet,
  { older, younger }: { older: string; younger: string },
): Promise<void> {
  const { views } = set.group;
  const requireMarksAsMade = (machine: Machine): void => {
    const { name, annotations } = machine.metadata;
    for (const key of deleteAnnotations) {
      const path = ['metadata', 'annotations', key];
      if (name === older && key === oldAnnotation) requireField(cluster, machines, machine, path, 'true');
      else if (annotations?.[key])
        throw new Interference(`marked Machine ${name} for deletion with ${key}.`, () =>
          whoWrote(cluster, machines, machine.metadata, path),
        );
    }
  };
  // Kept, since the Machine that is chosen may have gone by the time that a wait looks.
  const lastSeen = new Map<string, Machine>();
  const deletedAmong = (): string[] =>
    [older, younger].filter((name) => {
      const machine = views.machines.get(name);
      return !machine || isLeaving(machine);
    });

  await views.machines.sync();
  const [early] = deletedAmong();
  if (early) throw new Inconclusive(`Someone else deleted Machine ${early} before the set was scaled down.`);
  const remember = (machine: Machine): unknown =>
    [older, younger].includes(machine.metadata.name) && lastSeen.set(machine.metadata.name, machine);
  views.machines.items.forEach(remember);
  views.machines.onChange(({ object }) => remember(object));

  await set.scaleTo(1);
  set.group.guard(() => {
    for (const own of set.group.sets) {
      requireField(cluster, machineSets, own, ['spec', 'deletePolicy'], 'Newest');
      requireField(cluster, machineSets, own, ['spec', 'replicas'], 1);
    }
    lastSeen.forEach(requireMarksAsMade);
    if (deletedAmong().length > 1)
      throw new Inconclusive(`Both ${older} and ${younger} are being deleted, so someone else has deleted one.`);
  });
}
