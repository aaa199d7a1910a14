import { makePlan, type PlannedCheck } from '../../core/run/plan.ts';
import { RunClusters } from '../../core/run/clusters.ts';
import { redactAll } from '../../core/scenario/redact.ts';
import { Scope } from '../../core/scenario/scope.ts';
import { exitCodes } from '../../core/scenario/verdict.ts';
import { ConsoleProgress } from '../../reports/console-progress.ts';
import { formatPlan } from '../../reports/console.ts';
import type { Flags } from '../flags.ts';
import { loadSelection } from '../specs.ts';

export async function plan(flags: Flags): Promise<number> {
  const { settings, selection } = await loadSelection(flags);
  const clusters = new RunClusters(settings);
  const progress = new ConsoleProgress(flags.json ? process.stderr : process.stdout);
  selection.warnings.forEach((warning) => progress.warn(warning));
  const { plan: made } = await new Scope(settings, progress).run(() => makePlan(clusters, selection));
  console.log(flags.json ? JSON.stringify(redactAll(made), undefined, 2) : formatPlan(made));
  const isLost = ({ action, startsAfterMs }: PlannedCheck): boolean =>
    action === 'broken' || (action === 'run' && startsAfterMs === undefined);
  return made.checks.some(isLost) ? exitCodes.inconclusive : 0;
}
