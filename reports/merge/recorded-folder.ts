// An output folder whose run is compared with a history, and then added to it.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf } from '../../core/scenario/outcomes.ts';
import type { CheckResult, RunResult } from '../../core/scenario/result.ts';
import type { Additions } from '../allure/additions.ts';
import { ReportUsageError } from '../errors.ts';
import { fileNames, folderNames } from '../folder/own-files.ts';
import { OpenRunFolder } from '../folder/run-folder.ts';
import type { JunitOptions } from '../junit.ts';
import { entriesBeside, readHistory, saveHistory, type HistoryEntry } from './history.ts';
import { withTrends } from './trends.ts';

export interface ReportOptions {
  /** The path of a history file to read and extend. */
  history?: string;
  junit?: JunitOptions;
}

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

export class RecordedFolder extends OpenRunFolder {
  constructor(
    dir: string,
    private readonly reportOptions: ReportOptions,
    private readonly earlier: HistoryEntry[],
    additionsTo?: (check: CheckResult) => Additions | undefined,
  ) {
    if (earlierAttempts.has(canonical(dir))) {
      throw new ReportUsageError(
        `The output folder ${dir} holds the run to repeat, and its evidence would be lost. ` +
          'Choose another with --out; `reverify report` then merges the two.',
      );
    }
    super(dir, additionsTo, earlier, reportOptions.junit);
  }

  override finish(run: RunResult): Promise<string | undefined> {
    const { history } = this.reportOptions;
    if (history === undefined) return super.finish(run);
    run.checks = withTrends(run, this.earlier);
    try {
      saveHistory(canonical(history), run);
    } catch (error) {
      run.problems.push(`The history in ${history} was not extended: ${messageOf(error)}.`);
    }
    return super.finish(run);
  }
}
