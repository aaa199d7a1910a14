// A controller that restarts makes MachineConfigs for every pool. They have no owner, and so outlive the pool.
import type { Cluster } from 'reverify';
import { currentScope, deleteLeftover, hasStatus, ignoring, recordCommand, subjectOf } from 'reverify/domain';
import { machineConfigPools, matches } from 'reverify/node';
import { machineConfigs, roleLabel, type MachineConfig } from './kinds.ts';

/** The pool for which the operator has made this MachineConfig unasked, if it has. */
export function poolGeneratedFor({ metadata: { name, labels, ownerReferences } }: MachineConfig): string | undefined {
  const pool = /^\d\d-(.+)-generated-/.exec(name)?.[1];
  return pool === labels?.[roleLabel] && !ownerReferences?.length ? pool : undefined;
}

export async function generatedConfigsOf(cluster: Cluster, pool: string): Promise<MachineConfig[]> {
  const byName = (rank: number): Promise<MachineConfig | undefined> =>
    cluster.find(machineConfigs, { name: `${rank}-${pool}-generated-kubelet` }).catch(ignoring(403));
  const found =
    (await cluster.list(machineConfigs, { labels: `${roleLabel}=${pool}` }).catch(ignoring(400, 403, 404))) ??
    (await Promise.all([97, 98].map(byName)));
  return found.filter((config) => config !== undefined).filter((config) => poolGeneratedFor(config) === pool);
}

export async function removeGeneratedConfigs(
  cluster: Cluster,
  { pool, kept, required }: { pool: string; kept: string[]; required: boolean },
): Promise<void> {
  const configs = (await generatedConfigsOf(cluster, pool)).filter(({ metadata }) => !kept.includes(metadata.name));
  const pools = configs.length > 0 ? await cluster.list(machineConfigPools) : [];
  for (const config of configs) {
    // Deleting what another pool is rendered from would roll that pool.
    const { labels, name } = config.metadata;
    if (pools.some(({ metadata, spec }) => metadata.name === pool || matches(spec.machineConfigSelector, labels)))
      continue;
    const subject = subjectOf(machineConfigs, { name });
    const command = cluster.commands.delete(subject);
    recordCommand('equivalent', command);
    await deleteLeftover(cluster, machineConfigs, config).catch((error: unknown) => {
      if (required || !hasStatus(error, 403)) throw error;
      currentScope().progress.warn(
        `We may not delete MachineConfig ${name}, which the operator made for pool ${pool}. No pool uses it: ${command}`,
      );
    });
  }
}
