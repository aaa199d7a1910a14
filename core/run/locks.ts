import type { Cluster } from '../cluster/cluster.ts';
import { hubDriver } from '../cluster/hub.ts';
import { internal } from '../cluster/internal.ts';
import { nameOf } from '../cluster/kinds.ts';
import { messageOf } from '../scenario/outcomes.ts';
import type { RunClusters } from './clusters.ts';

/**
 * What is changed on a hub lands on the cluster that it manages, so that is locked too. Its ledger then
 * names the hub, and a `restore` that is not given the hub cannot think that nothing remains.
 */
export async function lockForHub(clusters: RunClusters): Promise<void> {
  const { cluster: hub, record } = clusters.openHub ?? (await clusters.hub());
  for (const {
    [internal]: { ledger },
  } of clusters.all.filter((cluster) => cluster !== hub)) {
    await ledger.acquire();
    await ledger.pointToHub({ server: hub.identity.server, deployment: nameOf(record.name) });
  }
}

/** Gives up every lock, the hub's first. Returns a sentence for each that stays for a reason other than its own steps. */
export async function releaseLocks(clusters: RunClusters): Promise<string[]> {
  const problems: string[] = [];
  for (const cluster of clusters.all.toReversed()) {
    const noteProblem = (error: unknown): void => {
      problems.push(
        error === cluster[internal].ledger.lost
          ? messageOf(error)
          : `The lock on ${cluster.identity.name} was not released. ${messageOf(error)} Run \`reverify restore\`.`,
      );
    };
    await forgetHub(cluster, clusters.openHub?.cluster).catch(noteProblem);
    await cluster[internal].ledger.release().catch(noteProblem);
  }
  return [...new Set(problems)];
}

async function forgetHub(cluster: Cluster, hub: Cluster | undefined): Promise<void> {
  const { ledger } = cluster[internal];
  if (!ledger.hub) return;
  const { server, deployment } = ledger.hub;
  const changes = `changes for ${hubDriver().recordKind} ${deployment}`;
  if (!hub) throw new Error(`The hub ${server} may still hold ${changes}; give it with --hub-kubeconfig.`);
  if ((await hub[internal].ledger.read())?.content.runId === ledger.runId)
    throw new Error(`The hub ${server} still holds ${changes}.`);
  await ledger.pointToHub(undefined);
}
