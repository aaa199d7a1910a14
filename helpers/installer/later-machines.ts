import type { Cluster } from 'reverify';
import { clusterVersions, ignoring, whoWrote } from 'reverify/domain';
import { inMachineApi, keeperOf, machines, machineSets, type Machine } from 'reverify/machine-api';

/** The installer's manifests are applied while the cluster bootstraps, which takes less than this. */
const bootstrapMs = 3_600_000;

/** Says so if each of these Machines, or its MachineSet, was made after the installation: then the guide is not at fault. */
export async function whyNotFromInstaller(cluster: Cluster, suspects: Machine[]): Promise<string | undefined> {
  const [version, sets] = await Promise.all([
    cluster.find(clusterVersions, { name: 'version' }).catch(ignoring(404)),
    cluster.list(machineSets, inMachineApi).catch(ignoring(404)),
  ]);
  const history: { state: string; completionTime?: string }[] = version?.status?.history ?? [];
  // Not a number while either is unknown, and then nothing is later.
  const installedAtMs = Math.max(
    Date.parse(history.findLast(({ state }) => state === 'Completed')?.completionTime ?? ''),
    Date.parse(version?.metadata.creationTimestamp ?? '') + bootstrapMs,
  );
  const origins = suspects.map(
    (machine) => sets?.find(({ metadata }) => metadata.name === keeperOf(machine)?.name) ?? machine,
  );
  const [first] = origins;
  if (!first || !origins.every(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') > installedAtMs))
    return undefined;
  const who = await whoWrote(cluster, first.kind === machineSets.kind ? machineSets : machines, first.metadata, [
    'spec',
  ]);
  return `Someone${who} made ${first.kind} ${first.metadata.name} at ${first.metadata.creationTimestamp}, after the installation.`;
}
