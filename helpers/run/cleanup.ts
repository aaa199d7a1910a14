import { describeLeftovers, undo, type UndoReport } from '../cluster/change/undo.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { withDetails } from '../scenario/outcomes.ts';

export function hasLeftovers({ ledger }: Cluster, aboveId = 0): boolean {
  return ledger.steps.some(({ id }) => id > aboveId);
}

/** Undoes the steps above the mark on each cluster in turn. Each error ends with what remains and how to remove it. */
export async function cleanUp(clusters: Cluster[], aboveId = 0): Promise<UndoReport> {
  const report: UndoReport = { errors: [], conflicts: [] };
  for (const cluster of clusters) {
    const { errors, conflicts } = await undo(cluster, aboveId);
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
