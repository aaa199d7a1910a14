import '../helpers/index.ts';
import { loadSettings, type LoadedSettings } from '../core/settings/load.ts';
import type { Flags } from './flags.ts';

export function settingsFor(flags: Flags, env = process.env): Promise<LoadedSettings> {
  return Promise.resolve(loadSettings(asSettings(flags), env));
}

const namedAsSettings = [
  'config',
  'kubeconfig',
  'context',
  'hubKubeconfig',
  'installer',
  'allowDisruption',
  'disposable',
  'pool',
  'out',
  'require',
  'exclude',
  'shard',
  'rerun',
  'jobs',
  'maxTime',
  'history',
  'verbose',
] as const;

function asSettings(flags: Flags): Record<string, unknown> {
  const lists = { bugs: flags.bug, components: flags.component, specs: flags.spec, extraSpecs: flags.extraSpec };
  return { ...Object.fromEntries(namedAsSettings.map((name) => [name, flags[name]])), ...lists };
}
