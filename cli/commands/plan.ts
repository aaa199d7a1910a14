import { makePlan, type PlannedCheck } from '../../helpers/run/plan.ts';
import { RunClusters } from '../../helpers/run/clusters.ts';
import { redactAll } from '../../helpers/scenario/redact.ts';
import { Scope } from '../../helpers/scenario/scope.ts';
import { exitCodes } from '../../helpers/scenario/verdict.ts';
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
