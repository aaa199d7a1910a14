// The writers load on first use, so that commands which write no report do not pay for them. Both entry points load
// all of them at once: the TypeScript compiler does not survive a Ctrl-C, and reports are written after one.
import { resolve } from 'node:path';
import type { RunResult } from '../core/scenario/result.ts';
import type { ReportOptions, RunFolder } from './folder/run-folder.ts';
import type { MergeOptions } from './merge/merge-folders.ts';

export { ReportUsageError } from './errors.ts';
export type { MergeOptions, ReportOptions, RunFolder };

/** Creates the folder, and removes what an earlier reverify run left there and nothing else. Throws if a live one writes there. */
export async function openRunFolder(dir: string, options: ReportOptions = {}): Promise<RunFolder> {
  const [{ historyFor, openFolder }] = await Promise.all([
    import('./folder/open.ts'),
    import('./merge/merge-folders.ts'),
  ]);
  return openFolder(dir, options, historyFor(dir, options));
}

/** Throws what `openRunFolder` would for these options, and changes nothing. */
export async function checkReportOptions(dir: string, options: ReportOptions): Promise<void> {
  (await import('./folder/open.ts')).historyFor(dir, options);
}

/** Does the same for a run in another process, so that no earlier result can pass for that run's. */
export async function emptyRunFolder(dir: string): Promise<void> {
  await openRunFolder(dir);
  (await import('./folder/lock.ts')).unlockFolder(resolve(dir));
}

/** Merges run folders into `options.out`, which becomes a run folder itself. */
export async function mergeRuns(runDirs: string[], options: MergeOptions): Promise<{ run: RunResult; page?: string }> {
  const { mergeFolders } = await import('./merge/merge-folders.ts');
  return mergeFolders(runDirs, options);
}

/** The result that a run left in its folder. */
export async function readRun(dir: string): Promise<RunResult> {
  const { inputs, problems } = (await import('./merge/merge-folders.ts')).readRuns([dir]);
  if (!inputs[0]) throw new Error(problems[0]?.text);
  return inputs[0].run;
}

/** The same for a run that this process repeats. Its folder can no longer be opened for output. */
export async function readEarlierAttempt(dir: string): Promise<RunResult> {
  const run = await readRun(dir);
  (await import('./folder/open.ts')).keepAsEarlierAttempt(dir, run);
  return run;
}

/** The bugs of those of these runs that can be read. */
export async function bugIdsIn(runDirs: string[]): Promise<string[]> {
  const { inputs } = (await import('./merge/merge-folders.ts')).readRuns(runDirs);
  return inputs.flatMap(({ run }) => run.bugs.map(({ id }) => id));
}

/** A cautious duration for each check that has passed, by `<bug id> <check title>`. Empty if there is no such file. */
export async function pastDurations(historyFile: string): Promise<Map<string, number>> {
  return (await import('./history/history.ts')).durationsIn(historyFile);
}
