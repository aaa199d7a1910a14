import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { ignoring } from '../../api/client.ts';
import { ownedBy } from '../../api/kinds.ts';
import { selects } from '../../api/selectors.ts';
import type { Era } from '../../eras.ts';
import type { Context } from '../../extension.ts';
import { filesOf, ignitionConfig } from './ignition.ts';
import { machineConfigs, roleLabel, type MachineConfig, type Pool } from './kinds.ts';

const byName = (a: MachineConfig, b: MachineConfig): number => (a.metadata.name < b.metadata.name ? -1 : 1);

/** The last one wins. Today a custom pool's configs come after those that it inherits, whatever their names. */
function inMergeOrder(sorted: MachineConfig[], era: Era): MachineConfig[] {
  const inherited = (config: MachineConfig): number => Number(config.metadata.labels?.[roleLabel] === 'worker');
  return era === '4.3' ? sorted : sorted.toSorted((a, b) => inherited(b) - inherited(a));
}

function merge(sorted: MachineConfig[], era: Era): NonNullable<MachineConfig['spec']> {
  const configs = inMergeOrder(sorted, era);
  const files = new Map(configs.flatMap(filesOf).map((file) => [file.path, file]));
  return {
    config: ignitionConfig(
      [...files.keys()].sort().flatMap((path) => files.get(path) ?? []),
      era,
    ),
    osImageURL: configs.findLast(({ spec }) => spec?.osImageURL)?.spec?.osImageURL ?? '',
    kernelArguments: configs.flatMap(({ spec }) => spec?.kernelArguments ?? []),
  };
}

export function sourcesOf(pool: Pool, all: MachineConfig[]): MachineConfig[] {
  return all.filter(({ metadata }) => selects(pool.spec.machineConfigSelector, metadata.labels)).sort(byName);
}

/** Makes the pool's rendered config, named after its content, and points the pool at it. */
export async function render({ api, era, log }: Context, pool: Pool): Promise<void> {
  const view = await api.watch(machineConfigs);
  const sources = sourcesOf(pool, view.all());
  const spec = merge(sources, era);
  const name = `rendered-${pool.metadata.name}-${createHash('md5').update(JSON.stringify(spec)).digest('hex')}`;
  if (!view.get(name)) {
    await api
      .create({ ...machineConfigs, metadata: { name, ownerReferences: ownedBy(pool) }, spec })
      .catch(ignoring(409));
    log(`Generated machineconfig ${name} from ${sources.length} configs`);
  }
  const configuration = { name, source: sources.map(({ metadata }) => ({ ...machineConfigs, name: metadata.name })) };
  if (isDeepStrictEqual(pool.spec.configuration, configuration)) return;
  await api.patch(pool, { spec: { configuration } });
  log(`Pool ${pool.metadata.name}: now targeting: ${name}`);
}
