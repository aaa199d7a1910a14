import { isDeepStrictEqual } from 'node:util';
import { cordon, drain } from '../../api/drain.ts';
import { isReady, nodes, type Node } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import type { Machine } from '../../nodes/machine.ts';
import { contentsOf, filesOf } from './ignition.ts';
import { group, machineConfigs, notesOf, notesPatch, type MachineConfig, type Notes } from './kinds.ts';
import { configOnDisk, driftedFile, writeConfig } from './node-disk.ts';

/** The daemon of every machine: it brings the disk to the config that the Node's annotations name. */
export async function startNodeDaemons({ api, era, fleet, log }: Context): Promise<void> {
  const [view, configView] = await Promise.all([api.watch(nodes), api.watch(machineConfigs)]);

  async function note(name: string, notes: Notes): Promise<void> {
    const node = view.get(name);
    const present = notesOf(node);
    if (node && !isDeepStrictEqual(present, { ...present, ...notes })) await api.patch(node, notesPatch(notes));
  }

  async function until(name: string, holds: (node: Node) => boolean): Promise<void> {
    await view.until(() => [view.get(name)].every((node) => !node || holds(node)));
    if (!view.get(name)) throw new Error('the node was deleted');
  }

  async function askController(name: string, desiredDrain: string): Promise<void> {
    await note(name, { desiredDrain });
    await until(name, (node) => notesOf(node).lastAppliedDrain === desiredDrain);
  }

  async function update(machine: Machine, current: MachineConfig, desired: MachineConfig): Promise<void> {
    const { name } = machine.spec;
    const target = desired.metadata.name;
    await note(name, { state: 'Working', reason: '' });
    if (era === 'current' && isDeepStrictEqual(current.spec, desired.spec)) return writeConfig(machine, desired);
    if (era === 'current') await askController(name, `drain-${target}`);
    else await cordon(api, name, true).then(() => drain(api, name, { log }));
    await writeConfig(machine, desired);
    const bootId = view.get(name)?.status.nodeInfo?.bootID;
    log(`node ${name}: rebooting into ${target}`);
    await machine.reboot();
    // The daemon is a pod: if the kubelet does not come back, neither does it.
    await until(name, (node) => isReady(node) && node.status.nodeInfo?.bootID !== bootId);
  }

  async function finish(name: string, currentConfig: string): Promise<void> {
    if (era === 'current') await askController(name, `uncordon-${currentConfig}`);
    await note(name, { currentConfig, state: 'Done', reason: '' });
    if (era === '4.3') await cordon(api, name, false);
  }

  async function sync(name: string): Promise<void> {
    const machine = fleet.get(name);
    const onDisk = machine && isReady(view.get(name)) && (await configOnDisk(machine));
    if (!onDisk) return;
    const written = onDisk.metadata.name;
    const { currentConfig, desiredConfig = written } = notesOf(view.get(name));
    if (!currentConfig) {
      const drains = { desiredDrain: `uncordon-${written}`, lastAppliedDrain: `uncordon-${written}` };
      return note(name, {
        currentConfig: written,
        desiredConfig,
        state: 'Done',
        reason: '',
        ...(era === 'current' && drains),
      });
    }

    const degrade = (reason: string): Promise<void> => note(name, { state: 'Degraded', reason });
    const [current, desired] = await Promise.all(
      [currentConfig, desiredConfig].map(async (config) => configView.get(config) ?? api.get(machineConfigs, config)),
    );
    if (!current || !desired)
      return degrade(`machineconfig.${group} "${current ? desiredConfig : currentConfig}" not found`);
    const drifted = await driftedFile(machine, onDisk);
    if (drifted)
      return degrade(`unexpected on-disk state validating against ${written}: content mismatch for file "${drifted}"`);
    if (written !== currentConfig) return finish(name, written);
    if (desiredConfig === currentConfig) return note(name, { state: 'Done', reason: '' });
    try {
      filesOf(desired).forEach(contentsOf);
    } catch (error) {
      return note(name, { state: 'Unreconcilable', reason: (error as Error).message });
    }
    await update(machine, current, desired);
    await finish(name, desiredConfig);
  }

  const queue = new WorkQueue(log, sync);
  view.onChange(({ metadata }) => queue.add(metadata.name));
  configView.onChange(({ metadata }) => {
    const users = view.all().filter((node) => Object.values(notesOf(node)).includes(metadata.name));
    for (const node of users) queue.add(node.metadata.name);
  });
}
