// The writers load on first use, so that commands which write no report do not pay for them. Both entry points load
// all of them at once: the TypeScript compiler does not survive a Ctrl-C, and reports are written after one.
import { resolve } from 'node:path';
import type { RunResult } from '../helpers/scenario/result.ts';
import type { RunFolder } from './folder/run-folder.ts';
import type { MergeOptions } from './merge/merge-folders.ts';

export { ReportUsageError } from './errors.ts';
export type { MergeOptions, RunFolder };

/** Creates the folder, and removes what an earlier reverify run left there and nothing else. Throws if a live one writes there. */
export async function openRunFolder(dir: string): Promise<RunFolder> {
  const [{ OpenRunFolder }] = await Promise.all([import('./folder/run-folder.ts'), import('./merge/merge-folders.ts')]);
  return new OpenRunFolder(dir);
}

/** Does the same for a run in another process, so that no earlier result can pass for that run's. */
export async function emptyRunFolder(dir: string): Promise<void> {
  await openRunFolder(dir);
  (await import('./folder/claim.ts')).releaseFolder(resolve(dir));
}

/** Merges run folders into `options.out`, which becomes a run folder itself. */
export async function mergeRuns(runDirs: string[], options: MergeOptions): Promise<{ run: RunResult; page?: string }> {
  const { mergeFolders } = await import('./merge/merge-folders.ts');
  return mergeFolders(runDirs, options);
}

/** The result that a run left in its folder. */
export async function readRun(dir: string): Promise<RunResult> {
  const { inputs, problems } = (await import('./merge/merge-folders.ts')).readRuns([dir]);
  if (!inputs[0]) throw new Error(problems.join(' '));
  return inputs[0].run;
}

/** The bugs of those of these runs that can be read. */
export async function bugIdsIn(runDirs: string[]): Promise<string[]> {
  const { inputs } = (await import('./merge/merge-folders.ts')).readRuns(runDirs);
  return inputs.flatMap(({ run }) => run.bugs.map(({ id }) => id));
}

/** A cautious duration for each check that has passed, by `<bug id> <check title>`. Empty if there is no such file. */
export async function pastDurations(historyFile: string): Promise<Map<string, number>> {
  return (await import('./merge/history.ts')).durationsIn(historyFile);
}
