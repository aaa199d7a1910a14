import { isOlderThan, isRecord, type Identity } from 'reverify/domain';
import type { KubeletSettings, MachineConfigPool } from 'reverify/node';
import { sourcesOf, type KubeletConfig } from './kinds.ts';

export type Answer = { accepted: true; machineConfig: string } | { accepted: false; message: string };

/** The conditions are a history, so only the last counts. A Failure has status False through 4.21, and True since. */
export function answerTo(config: KubeletConfig | undefined): Answer | undefined {
  const last = config?.status?.conditions?.at(-1);
  if (!last) return undefined;
  if (last.type === 'Failure' || last.status === 'False') return { accepted: false, message: last.message ?? '' };
  const machineConfig = machineConfigsOf(config)[0];
  return machineConfig ? { accepted: true, machineConfig } : undefined;
}

/** Its finalizers are the names of the MachineConfigs generated from it. */
export function machineConfigsOf(config: KubeletConfig | undefined): string[] {
  return config?.metadata.finalizers?.filter((name) => name.startsWith('99-')) ?? [];
}

/** The KubeletConfig that is in force on a pool. They replace one another, and the last MachineConfig wins. */
export function configInForce(
  pool: MachineConfigPool,
  configs: KubeletConfig[],
  identity: Identity,
): KubeletConfig | undefined {
  const ownPoolWins = !isOlderThan(identity, '4.15');
  const ranked = configs.flatMap((config) =>
    machineConfigsOf(config)
      .filter((name) => sourcesOf(pool).includes(name))
      .map((name) => {
        const own = ownPoolWins && name.startsWith(`99-${pool.metadata.name}-`);
        // Before 4.7 several share one MachineConfig, which the one synced last has written.
        return { config, rank: `${Number(own)} ${name} ${config.status?.conditions?.at(-1)?.lastTransitionTime}` };
      }),
  );
  return ranked.sort((one, other) => (one.rank < other.rank ? -1 : 1)).at(-1)?.config;
}

/** Ours replaces the owner's KubeletConfig, so it carries the owner's settings beneath its own. */
export function carryOver(owner: KubeletConfig | undefined, settings: KubeletSettings): KubeletConfig['spec'] {
  const { machineConfigPoolSelector, kubeletConfig: theirs = {}, ...rest } = owner?.spec ?? {};
  const merged = Object.entries(settings).map(([key, value]): [string, unknown] => {
    const beneath = theirs[key];
    return [key, isRecord(value) && isRecord(beneath) ? { ...beneath, ...value } : value];
  });
  // The operator refuses automatic sizing beside an explicit reservation.
  if (settings.systemReserved && rest.autoSizingReserved) rest.autoSizingReserved = false;
  return { ...rest, kubeletConfig: { ...theirs, ...Object.fromEntries(merged) } };
}
