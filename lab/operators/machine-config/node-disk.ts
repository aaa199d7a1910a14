import type { Machine } from '../../nodes/machine.ts';
import { contentsOf, filesOf } from './ignition.ts';
import type { MachineConfig } from './kinds.ts';

const currentConfigFile = '/etc/machine-config-daemon/currentconfig';

/** The rendered config that was last written to the disk. */
export async function configOnDisk(machine: Machine): Promise<MachineConfig | undefined> {
  const saved = await machine.readFile(currentConfigFile);
  return saved && (JSON.parse(saved.toString()) as MachineConfig);
}

export async function writeConfig(machine: Machine, config: MachineConfig): Promise<void> {
  const earlier = await configOnDisk(machine);
  for (const { path } of earlier ? filesOf(earlier) : []) await machine.removeFile(path);
  for (const file of filesOf(config)) await machine.writeFile(file.path, contentsOf(file));
  await machine.writeFile(currentConfigFile, JSON.stringify(config));
}

/** The first file that is not as the config has it. Of a path that is listed twice, as in 4.3, the last entry counts. */
export async function driftedFile(machine: Machine, config: MachineConfig): Promise<string | undefined> {
  for (const file of new Map(filesOf(config).map((entry) => [entry.path, entry])).values()) {
    if (!(await machine.readFile(file.path))?.equals(contentsOf(file))) return file.path;
  }
  return undefined;
}
