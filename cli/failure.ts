import { messageOf, UsageError } from '../helpers/scenario/outcomes.ts';
import { exitCodes } from '../helpers/scenario/verdict.ts';
import { LabUsageError } from '../lab/usage-error.ts';
import { forTerminal } from '../reports/console-progress.ts';
import { ReportUsageError } from '../reports/errors.ts';

/** Prints an error that ended a command. It never gives 1, which is kept for regressions. */
export function exitCodeFor(error: unknown): number {
  console.error(`error: ${forTerminal(messageOf(error))}`);
  return [UsageError, LabUsageError, ReportUsageError].some((kind) => error instanceof kind)
    ? exitCodes.usage
    : exitCodes.inconclusive;
}
