// Checks an output folder and its history file against each other, and opens the folder.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { CheckResult, RunResult } from '../../core/scenario/result.ts';
import type { Additions } from '../allure/additions.ts';
import { ReportUsageError } from '../errors.ts';
import { entriesBeside, readHistory, type HistoryEntry } from '../history/history.ts';
import { fileNames, folderNames, prepareFolder } from './own-files.ts';
import { RunFolder, type ReportOptions } from './run-folder.ts';

/** The runs that this process repeats, by their folder. */
const earlierAttempts = new Map<string, RunResult>();

/** One spelling for every way to name a path, even one that does not exist yet. */
export function canonical(path: string): string {
  const absolute = resolve(path);
  if (!existsSync(absolute)) return join(canonical(dirname(absolute)), basename(absolute));
  const real = realpathSync(absolute);
  // A shell's pipe leads to a name that is no path.
  return existsSync(real) ? real : absolute;
}

/** Keeps reports from being written over this run, and its results from counting as the past. */
export function keepAsEarlierAttempt(dir: string, run: RunResult): void {
  earlierAttempts.set(canonical(dir), run);
}

/** The history so far. Throws, with nothing changed, if it cannot be used with this output folder. */
export function historyFor(out: string, { history }: ReportOptions): HistoryEntry[] {
  if (history === undefined) return [];
  const outputs = ['.', ...Object.values(fileNames), ...Object.values(folderNames)];
  if (outputs.some((name) => join(canonical(out), name) === canonical(history))) {
    throw new ReportUsageError(`Cannot use ${history} as the history file: the report is written there.`);
  }
  return [...earlierAttempts.values()].reduce((all, run) => entriesBeside(run, all), readHistory(canonical(history)));
}

export async function openFolder(
  dir: string,
  { history, junit }: ReportOptions,
  past: HistoryEntry[],
  additionsTo?: (check: CheckResult) => Additions | undefined,
): Promise<RunFolder> {
  if (earlierAttempts.has(canonical(dir))) {
    throw new ReportUsageError(
      `The output folder ${dir} holds the run to repeat, and its evidence would be lost. ` +
        'Choose another with --out; `reverify report` then merges the two.',
    );
  }
  await prepareFolder(resolve(dir));
  return new RunFolder(resolve(dir), { history: history && canonical(history), junit }, past, additionsTo);
}
