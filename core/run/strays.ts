import { describeSubject } from '../cluster/change/object-writes.ts';
import { findStrays, type Stray } from '../cluster/change/strays.ts';
import { runIdSchema } from '../cluster/change/undo-step.ts';
import type { UndoOptions, UndoReport } from '../cluster/change/undo.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { internal } from '../cluster/internal.ts';
import { listSome, messageOf, withDetails } from '../scenario/outcomes.ts';
import { here } from '../scenario/scope.ts';
import { cleanUp } from './cleanup.ts';
import type { RunClusters } from './clusters.ts';

const stepsAtOnce = 200;

function describeStrays(strays: Stray[], { identity }: Cluster): string {
  const subjects = [...new Set(strays.map(({ step }) => describeSubject(step.subject)))];
  return `A run without a ledger has left its marks on ${identity.name}: ${listSome(subjects, 20)}.`;
}

function straysOn(cluster: Cluster, { openHub }: RunClusters): ReturnType<typeof findStrays> {
  return findStrays(cluster, (object) => cluster !== openHub?.cluster || openHub.record.covers(object));
}

/** For a run, which removes nothing that it has not made. */
export async function warningsOfStrays(clusters: RunClusters): Promise<string[]> {
  const warnings: string[] = [];
  for (const cluster of clusters.all) {
    const { strays } = await straysOn(cluster, clusters);
    if (strays.length > 0) warnings.push(`${describeStrays(strays, cluster)} \`reverify restore\` removes them.`);
  }
  return warnings;
}

/** Writes the ledger that each such run would have had, and undoes that. */
export async function removeStrays(cluster: Cluster, clusters: RunClusters, options: UndoOptions): Promise<UndoReport> {
  const { ledger } = cluster[internal];
  const { progress } = here().scope;
  const { strays, unseen } = await straysOn(cluster, clusters);
  if (unseen.length > 0)
    progress.warn(`${listSome(unseen)} did not answer, and so could not be searched for leftovers.`);
  const report: UndoReport = { errors: [], conflicts: [] };
  if (strays.length > 0) progress.say(describeStrays(strays, cluster));

  for (const runId of new Set(strays.map((stray) => stray.runId))) {
    const ofRun = strays.filter((stray) => stray.runId === runId);
    try {
      if (report.errors.length > 0) throw new Error('They wait for what is named above.');
      if (!runIdSchema.safeParse(runId).success) throw new Error(`"${runId}" is not the id of a run.`);
      await here().scope.finishFirst(ledger.acquire());
      // In the order of undoing, and few enough at a time for the ledger.
      for (let end = ofRun.length; end > 0 && report.errors.length === 0; end -= stepsAtOnce) {
        const steps = ofRun
          .slice(Math.max(0, end - stepsAtOnce), end)
          .map(({ step }) => ({ ...step, id: ledger.newStepId() }));
        await here().scope.finishFirst(ledger.adopt(runId, steps));
        const { errors, conflicts } = await cleanUp([cluster], undefined, options);
        report.errors.push(...errors);
        report.conflicts.push(...conflicts);
      }
    } catch (error) {
      report.errors.push(withDetails(describeStrays(ofRun, cluster), [messageOf(error)]));
    }
  }
  return report;
}
