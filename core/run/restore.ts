import { ledgerLabel } from '../cluster/change/ledger-format.ts';
import { Undoing, type UndoOptions, type UndoReport } from '../cluster/change/undo.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { ignoring, type Api } from '../cluster/connection/api.ts';
import { removeAbandonedKubeconfigs } from '../cluster/connection/oc.ts';
import { internal } from '../cluster/internal.ts';
import { configMaps, nameOf } from '../cluster/kinds.ts';
import { listAll } from '../cluster/listing.ts';
import { watchFor } from '../cluster/observe/wait.ts';
import { now } from '../scenario/clock.ts';
import { Inconclusive, listSome, messageOf, NotApplicable } from '../scenario/outcomes.ts';
import { here, Scope, type Progress } from '../scenario/scope.ts';
import type { Settings } from '../settings/schema.ts';
import { cleanUp } from './cleanup.ts';
import { releaseLocks } from './locks.ts';
import { describeCluster } from './plan.ts';
import { RunClusters } from './clusters.ts';
import { removeStrays } from './strays.ts';

/** Counted in the holder's own heartbeats, so that no setting of the one who restores can cut it short. */
const missedBeats = 6;

/** Undoes whatever a dead run left. Returns what remains, so an empty list means that nothing does. */
export async function restore(
  settings: Settings,
  progress: Progress,
  stopOn: AbortSignal,
  options: UndoOptions = {},
): Promise<string[]> {
  const clusters = new RunClusters(settings);
  const problems: string[] = [];
  const noteProblem = (error: unknown): undefined => void problems.push(messageOf(error));
  await removeAbandonedKubeconfigs();

  const restoreAll = async (): Promise<void> => {
    if (clusters.hasTarget) await clusters.target().catch(noteProblem);
    if (clusters.hubApi) await openHub(clusters, clusters.hubApi).catch(noteProblem);
    progress.say(`Cluster ${describeCluster(clusters.describe())}`);
    // A run holds all of its ledgers, so one that is alive on any of them is left alone on all.
    const taken = await Promise.all(
      clusters.all.map(async (cluster) => ((await takeOver(cluster).catch(unlessLive)) ? [cluster] : [])),
    );
    const tell = ({ errors, conflicts }: UndoReport): void => {
      conflicts.forEach((conflict) => progress.warn(conflict));
      problems.push(...errors);
    };
    tell(await cleanUp(taken.flat(), undefined, options));
    for (const cluster of clusters.all) if (problems.length === 0) tell(await removeStrays(cluster, clusters, options));
  };
  const unlessLive = (error: unknown): undefined => {
    if (error instanceof LiveRun) throw error;
    noteProblem(error);
  };
  await new Scope(settings, progress).run(restoreAll, stopOn).catch(noteProblem);
  for (const {
    [internal]: { ledger },
  } of clusters.all) {
    problems.push(...ledger.leftBehind);
    ledger.permanentChanges.forEach((change) => progress.warn(change));
  }
  return [...new Set([...problems, ...(await releaseLocks(clusters))])];
}

class LiveRun extends Inconclusive {}

async function openHub(clusters: RunClusters, api: Api): Promise<void> {
  try {
    const [target] = clusters.all;
    const hub = await clusters.hub((await target?.[internal].ledger.read())?.content.hub?.deployment);
    if (hub.record.clusterId !== target?.identity.clusterId) await clusters.managed(hub);
  } catch (error) {
    if (!(error instanceof NotApplicable)) throw error;
    // A target's own ledger tells whether its run used a hub. A hub alone may hold anyone's ledger.
    const ledgers = clusters.hasTarget
      ? []
      : ((await listAll(api, configMaps, { labels: ledgerLabel }).catch(ignoring(403)))?.items ?? []);
    if (ledgers.length > 0)
      throw new Inconclusive(
        `The hub has the ledgers ${listSome(ledgers.map(({ metadata }) => nameOf(metadata)))}. ${error.message}`,
      );
  }
}

/** Returns false when there is no ledger. */
async function takeOver(cluster: Cluster): Promise<boolean> {
  const { ledger, api } = cluster[internal];
  for (let seen = await ledger.read(); seen; seen = await ledger.read()) {
    const { holder } = seen.content;
    const watchedFromMs = now();
    if (holder) {
      using view = await cluster.view(configMaps, ledger.place);
      const { resourceVersion } = seen;
      await watchFor({
        what: `whether ${holder.who} still renews ${nameOf(ledger.place)}`,
        over: [view],
        durationMs: missedBeats * holder.heartbeatMs,
        inspect: () => {
          const stored = view.get(ledger.place);
          if (!stored || stored.metadata.resourceVersion === resourceVersion) return 'it stands still';
          throw new LiveRun(
            `A run is at work on ${cluster.identity.name}: ${holder.who}, since ${holder.since}. Nothing was changed.`,
          );
        },
      });
    }
    // While the API was away, the holder could not have renewed it.
    if (holder && api.outages.totalMsSince(watchedFromMs) > 0) continue;
    here().scope.signal.throwIfAborted();
    const [undoing, dead] = [new Undoing(cluster, seen.content.runId), seen];
    await undoing.liftAdmission(seen.content.steps);
    if (await undoing.onceLifted(() => here().scope.finishFirst(ledger.takeOver(dead)))) return true;
  }
  return false;
}
