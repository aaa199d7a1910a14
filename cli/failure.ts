import { messageOf, UsageError } from '../core/scenario/outcomes.ts';
import { exitCodes } from '../core/scenario/verdict.ts';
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

/** Returns the one way to end with a chosen code. Any other end, such as a spec's `process.exit(0)`, is inconclusive. */
export function takeOverExit(): (exitCode: number) => Promise<never> {
  const streams = [process.stdout, process.stderr];
  // A closed terminal or pipe does not end a command.
  for (const stream of streams) stream.on('error', () => undefined);
  const endedEarly = (): void => {
    console.error('error: reverify was ended before it had finished. `reverify restore` undoes what it has left.');
    process.exitCode = exitCodes.inconclusive;
  };
  process.on('exit', endedEarly);
  return async (exitCode) => {
    // A stopped check may have left timers behind, so do not wait for the event loop, only for the output.
    await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
    process.off('exit', endedEarly);
    return process.exit(exitCode);
  };
}
