import { describeLeftovers } from '../cluster/change/leftovers.ts';
import { stepsOf, undo, type UndoOptions, type UndoReport } from '../cluster/change/undo.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { withDetails } from '../scenario/outcomes.ts';

export function hasLeftovers(cluster: Cluster, check?: string): boolean {
  return stepsOf(cluster, check).length > 0;
}

/** Undoes one check's steps, or all, on each cluster in turn. Each error ends with what remains and how to remove it. */
export async function cleanUp(clusters: Cluster[], check?: string, options?: UndoOptions): Promise<UndoReport> {
  const report: UndoReport = { errors: [], conflicts: [] };
  for (const cluster of clusters) {
    const { errors, conflicts } = await undo(cluster, check, options);
    report.conflicts.push(...conflicts);
    if (errors.length > 0)
      report.errors.push(
        withDetails(`Cleanup on ${cluster.identity.name} did not finish.`, [
          ...new Set(errors),
          describeLeftovers(cluster),
        ]),
      );
  }
  return report;
}
