import { namespaces } from '../../core/cluster/kinds.ts';
import { RunClusters } from '../../core/run/clusters.ts';
import { Inconclusive, messageOf, UsageError } from '../../core/scenario/outcomes.ts';
import { Scope } from '../../core/scenario/scope.ts';
import { ConsoleProgress } from '../../reports/console-progress.ts';
import type { GivenCluster } from './given-cluster.ts';

/** Throws for a bad kubeconfig, for a cluster that does not answer, and for one cluster given twice. Only reads. */
export async function requireTwoClusters(both: GivenCluster[]): Promise<void> {
  const opened = both.map((given) => ({ given, clusters: new RunClusters(given.loaded.settings) }));
  const [one, other] = await Promise.all(opened.map(({ given, clusters }) => recognise(given, clusters)));
  if (one && one.id === other?.id)
    throw new UsageError(`--broken and --fixed are the same cluster, ${one.name}. A proof takes two.`);
}

/** By what the cluster says of itself, since one cluster may have several addresses. */
function recognise({ side, loaded }: GivenCluster, clusters: RunClusters): Promise<{ id: string; name: string }> {
  const { settings } = loaded;
  const ask = async (): Promise<{ id: string; name: string }> => {
    const isHubAlone = !settings.kubeconfig && !settings.context;
    const cluster = await (isHubAlone ? clusters.managed(await clusters.hub()) : clusters.target());
    const { clusterId, name, server } = cluster.identity;
    const id = clusterId ?? (await cluster.find(namespaces, { name: 'kube-system' }))?.metadata.uid ?? server;
    return { id, name };
  };
  return new Scope(settings, new ConsoleProgress(process.stdout)).run(ask).catch((error: unknown) => {
    if (error instanceof UsageError) throw error;
    throw new Inconclusive(`Nothing was run, since the --${side} cluster cannot be used: ${messageOf(error)}`);
  });
}
