import { randomUUID } from 'node:crypto';
import { isReady, keyOf, nodes } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { group, machines, machineSets, namespace, type Machine, type MachineSet } from './kinds.ts';
import { machineOf } from './manifests.ts';

const oldAnnotation = `${group}/cluster-api-delete-machine`;

export async function startMachineSetController({ api, era, faults, log }: Context): Promise<void> {
  const [view, machineView, nodeView] = await Promise.all([
    api.watch(machineSets),
    api.watch(machines),
    api.watch(nodes),
  ]);

  /** Those that go first come first. Machines of the same second stay in the order of their names. */
  function inOrderOfDeletion({ spec: { deletePolicy = 'Random' } }: MachineSet, all: Machine[]): Machine[] {
    const honoured = [
      ...(era === 'current' ? [`${group}/delete-machine`] : []),
      // When the annotation was renamed, only the policy Oldest kept looking for the old name.
      ...(faults.has('BZ-2109258') && deletePolicy !== 'Oldest' ? [] : [oldAnnotation]),
    ];
    const priority = ({ metadata, status }: Machine): number => {
      if (honoured.some((key) => metadata.annotations?.[key]) || status?.errorMessage) return Number.MAX_SAFE_INTEGER;
      const createdMs = Date.parse(metadata.creationTimestamp ?? '');
      return { Newest: createdMs, Oldest: -createdMs }[deletePolicy] ?? Number(!status?.nodeRef);
    };
    return all.toSorted((one, other) => priority(other) - priority(one));
  }

  const queue = new WorkQueue(log, async (key) => {
    const set = view.get(key);
    if (set?.metadata.namespace !== namespace || set.metadata.deletionTimestamp) return;
    const { name, uid, generation } = set.metadata;
    const { replicas = 1 } = set.spec;
    const own = (await api.list(machines, { namespace })).filter(
      ({ metadata }) => metadata.ownerReferences?.[0]?.uid === uid && !metadata.deletionTimestamp,
    );
    if (own.length !== replicas)
      log(`Too ${own.length < replicas ? 'few' : 'many'} replicas for ${key}, need ${replicas}`);
    for (let count = own.length; count < replicas; count++)
      await api.create(machineOf(set, `${name}-${randomUUID().slice(0, 5)}`));
    for (const machine of inOrderOfDeletion(set, own).slice(0, Math.max(0, own.length - replicas)))
      await api.delete(machine);

    // The counts are those from before this pass, though they are filed under the new generation.
    const ready = own.filter(({ status }) => isReady(nodeView.get(status?.nodeRef?.name ?? ''))).length || null;
    const wanted = Object.entries(set.spec.template.metadata.labels);
    const labelled = own.filter(({ metadata }) => wanted.every(([key, value]) => metadata.labels?.[key] === value));
    const status = {
      replicas: own.length,
      fullyLabeledReplicas: labelled.length || null,
      readyReplicas: ready,
      availableReplicas: ready,
      observedGeneration: generation,
    };
    await api.patch(set, { status }, 'status');
  });
  const queueAll = (): void => view.all().forEach((set) => queue.add(keyOf(set), 20));
  view.onChange((set) => queue.add(keyOf(set)));
  machineView.onChange(queueAll);
  nodeView.onChange((node, { previous, deleted }) => (deleted || isReady(node) !== isReady(previous)) && queueAll());
}
