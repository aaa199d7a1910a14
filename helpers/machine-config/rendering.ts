import { done, pending, waitFor, type Cluster, type Kind } from 'reverify';
import { ignoring, listSome, runLabel } from 'reverify/domain';
import { degradationOf, machineConfigPools, matches } from 'reverify/node';
import { containerRuntimeConfigs, kubeletConfigs, machineConfigs, sourcesOf, type KubeletConfig } from './kinds.ts';

/** Waits until each pool is rendered from the run's configs that select it. One that the operator rejects never will be. */
export async function ownConfigsRendered(cluster: Cluster): Promise<void> {
  const ours = { labels: `${runLabel}=${cluster.runId}` };
  using pools = await cluster.view(machineConfigPools);
  using plain = await cluster.view(machineConfigs, ours).catch(ignoring(403));
  using kubelets = await cluster.view(kubeletConfigs, ours);
  using runtimes = await cluster.view(containerRuntimeConfigs as Kind<KubeletConfig>, ours).catch(ignoring(403, 404));

  const isRendered = ({ metadata, spec, status }: KubeletConfig): boolean => {
    const verdict = status?.conditions?.at(-1);
    const selected = pools.items.filter((pool) => matches(spec.machineConfigPoolSelector, pool.metadata.labels));
    if (selected.length === 0 || metadata.deletionTimestamp || verdict?.type === 'Failure') return true;
    const isSeen = !!verdict && (status?.observedGeneration ?? metadata.generation) === metadata.generation;
    // Its finalizers are the names of the MachineConfigs that were made of it.
    return isSeen && selected.every((pool) => sourcesOf(pool).some((source) => metadata.finalizers?.includes(source)));
  };
  await waitFor({
    who: 'the Machine Config Operator',
    to: "render the run's configs",
    deadline: 'controller',
    blame: 'cluster',
    over: [pools, plain, kubelets, runtimes].filter((view) => view !== undefined),
    until: () => {
      const behind = [
        ...[...kubelets.items, ...(runtimes?.items ?? [])].filter((config) => !isRendered(config)),
        ...(plain?.items ?? []).filter(({ metadata: { name, labels } }) =>
          pools.items.some(
            (pool) => matches(pool.spec.machineConfigSelector, labels) && !sourcesOf(pool).includes(name),
          ),
        ),
      ];
      if (behind.length === 0) return done();
      const names = listSome(behind.map(({ kind, metadata }) => `${kind} ${metadata.name}`));
      return pending(
        [`${names} is in no rendered config yet`, ...pools.items.flatMap((pool) => degradationOf(pool) ?? [])].join(
          '. ',
        ),
      );
    },
  });
}
