import type { Informer } from '../../api/informer.ts';
import { ownedBy, timestamp } from '../../api/kinds.ts';
import { selects } from '../../api/selectors.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { ignitionConfig } from './ignition.ts';
import { group, kubeletConfigs, machineConfigs, pools, roleLabel } from './kinds.ts';
import type { IgnitionFile, KubeletConfig, MachineConfig, Pool } from './kinds.ts';
import { generatedFiles } from './kubelet-files.ts';

const suffixAnnotation = `${group}/mc-name-suffix`;

function baseName({ era }: Context, { metadata }: Pool): string {
  return `99-${metadata.name}-${era === '4.3' ? metadata.uid : 'generated'}-kubelet`;
}

/** The highest suffix in use plus one, where the first config has none. */
function nextSuffix(context: Context, matching: Pool[], existing: MachineConfig[]): number {
  const pattern = new RegExp(`^(?:${matching.map((pool) => baseName(context, pool)).join('|')})(?:-(\\d))?$`);
  const used = existing.map(({ metadata }) => pattern.exec(metadata.name)).filter((match) => match !== null);
  return Math.max(-1, ...used.map((match) => Number(match[1] ?? 0))) + 1;
}

/** Conditions are a history, in which a repeat replaces the last entry. */
async function report({ api, era, log }: Context, config: KubeletConfig, failure?: string): Promise<void> {
  const condition = failure
    ? { type: 'Failure', status: era === '4.3' ? 'False' : 'True', message: `Error: ${failure}` }
    : { type: 'Success', status: 'True', message: 'Success' };
  log(`KubeletConfig ${config.metadata.name}: ${condition.message}`);
  const earlier = config.status?.conditions ?? [];
  const kept = era === 'current' && earlier.at(-1)?.message === condition.message ? earlier.slice(0, -1) : earlier;
  const conditions = [...kept, { ...condition, lastTransitionTime: timestamp() }];
  const status =
    era === '4.3'
      ? { conditions }
      : { conditions: conditions.slice(-3), observedGeneration: config.metadata.generation };
  await api.patch(config, { status }, 'status');
}

async function remove({ api }: Context, config: KubeletConfig): Promise<void> {
  const isOurs = (finalizer: string): boolean => /^99-.*-kubelet(-\d)?$/.test(finalizer);
  const generated = config.metadata.finalizers?.filter(isOurs) ?? [];
  if (generated.length === 0) return;
  for (const name of generated) await api.delete({ ...machineConfigs, metadata: { name } });
  await api.update(config, ({ metadata }) => ({
    metadata: { finalizers: metadata.finalizers?.filter((name) => !isOurs(name)) },
  }));
}

async function apply(context: Context, config: KubeletConfig, poolView: Informer<Pool>): Promise<void> {
  const { api, era, faults } = context;
  let files: IgnitionFile[];
  try {
    files = generatedFiles(config.spec?.kubeletConfig ?? {}, context);
  } catch (error) {
    return report(context, config, (error as Error).message);
  }
  const matching = poolView
    .all()
    .filter(({ metadata }) => selects(config.spec?.machineConfigPoolSelector, metadata.labels));
  if (matching.length === 0) {
    const failure = 'could not find any MachineConfigPool set for KubeletConfig';
    await report(context, config, failure);
    // Pools are not watched, so only the queue's retry can notice a label that comes later.
    if (era === '4.3' || faults.has('BZ-1841358')) return;
    throw new Error(failure);
  }

  // Every build with this bug looks for templates under the pool's name.
  const custom = matching.find(({ metadata }) => !['master', 'worker'].includes(metadata.name))?.metadata.name;
  if (custom && era === '4.3' && faults.has('BZ-1779348')) {
    const cause = `failed to read dir "/etc/mcc/templates/${custom}"`;
    return report(context, config, `could not generate the original Kubelet config: ${cause}`);
  }

  const sharesOneName = era === '4.3' || faults.has('BZ-1840881');
  let suffix = sharesOneName ? '' : config.metadata.annotations?.[suffixAnnotation];
  if (suffix === undefined) {
    const next = nextSuffix(context, matching, await api.list(machineConfigs));
    if (next > 9) return report(context, config, 'max number of supported kubelet config (10) has been reached');
    suffix = next === 0 ? '' : String(next);
    // Without its empty suffix, the first config is numbered anew whenever it is synced beside a second.
    if (suffix || !faults.has('BZ-2041814'))
      await api.patch(config, { metadata: { annotations: { [suffixAnnotation]: suffix } } });
  }
  for (const pool of matching) {
    const name = baseName(context, pool) + (suffix && `-${suffix}`);
    const metadata = { name, labels: { [roleLabel]: pool.metadata.name }, ownerReferences: ownedBy(config) };
    const generated = { ...machineConfigs, metadata, spec: { config: ignitionConfig(files, era) } };
    await ((await api.get(machineConfigs, name)) ? api.patch(generated, generated) : api.create(generated));
    await api.update(config, ({ metadata: { finalizers = [] } }) =>
      finalizers.includes(name) ? undefined : { metadata: { finalizers: [...finalizers, name] } },
    );
  }
  await report(context, config);
}

export async function startKubeletConfigController(context: Context): Promise<void> {
  const [view, poolView] = await Promise.all([context.api.watch(kubeletConfigs), context.api.watch(pools)]);
  async function sync(name: string): Promise<void> {
    const config = view.get(name);
    if (config) await (config.metadata.deletionTimestamp ? remove(context, config) : apply(context, config, poolView));
  }
  // One at a time, or two configs could take the same suffix.
  let turn = Promise.resolve();
  const queue = new WorkQueue(context.log, (name) => (turn = turn.catch(() => {}).then(() => sync(name))));
  view.onChange(({ metadata }, { previous }) => {
    if (metadata.generation !== previous?.metadata.generation || metadata.deletionTimestamp) queue.add(metadata.name);
  });
}
