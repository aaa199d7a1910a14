import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf } from '../../helpers/scenario/outcomes.ts';
import type { RunResult } from '../../helpers/scenario/result.ts';
import { readAdditions } from '../allure/additions.ts';
import { ReportUsageError } from '../errors.ts';
import { fileNames, folderNames } from '../folder/own-files.ts';
import { readRunFile } from '../folder/run-file.ts';
import { OpenRunFolder } from '../folder/run-folder.ts';
import { combine, type InputRun } from './combine.ts';
import { entriesBefore, noteLastPasses, readHistory, saveHistory } from './history.ts';

export interface MergeOptions {
  out: string;
  /** Ids of bugs that must pass, besides those that the runs require. */
  required: string[];
  /** The path of a history file to read and extend. */
  history?: string;
  /** Known to the caller that made the runs: what went wrong around them, and the signal that stopped them. */
  problems?: string[];
  interruptedBy?: RunResult['interruptedBy'];
}

/** One spelling for every way to name a path, even one that does not exist yet. */
function canonical(path: string): string {
  const absolute = resolve(path);
  if (!existsSync(absolute)) return join(canonical(dirname(absolute)), basename(absolute));
  const real = realpathSync(absolute);
  // A shell's pipe leads to a name that is no path.
  return existsSync(real) ? real : absolute;
}

export function readRuns(dirs: string[]): { inputs: InputRun[]; problems: string[] } {
  const inputs: InputRun[] = [];
  const problems: string[] = [];
  for (const dir of dirs) {
    const path = join(dir, fileNames.run);
    try {
      if (existsSync(path)) inputs.push({ dir, run: readRunFile(path) });
      else
        problems.push(`The run in ${dir} is missing: ${existsSync(dir) ? 'no run.json is there' : 'no such folder'}.`);
    } catch (error) {
      problems.push(`${path} cannot be read: ${messageOf(error)}.`);
    }
  }
  return { inputs, problems };
}

export async function mergeFolders(
  runDirs: string[],
  options: MergeOptions,
): Promise<{ run: RunResult; page?: string }> {
  if (runDirs.length === 0) throw new ReportUsageError('Name at least one run folder to merge.');
  const out = canonical(options.out);
  const places = runDirs.map(canonical);
  if (places.includes(out)) {
    throw new ReportUsageError(`The output folder ${options.out} is one of the runs to merge; choose another.`);
  }
  const historyPath = options.history === undefined ? undefined : canonical(options.history);
  const outputs = ['.', ...Object.values(fileNames), ...Object.values(folderNames)].map((name) => join(out, name));
  if (historyPath && outputs.includes(historyPath)) {
    throw new ReportUsageError(`Cannot use ${options.history} as the history file: the report is written there.`);
  }
  const history = historyPath ? readHistory(historyPath) : [];

  const { inputs, problems } = readRuns(runDirs.filter((dir, index) => places.indexOf(canonical(dir)) === index));
  const { run, origins } = combine(inputs, options.required, [...(options.problems ?? []), ...problems]);
  if (options.interruptedBy) run.interruptedBy = options.interruptedBy;
  const past = entriesBefore(run, history);
  noteLastPasses(run, past);
  const additions = new Map(
    [...origins].map(([merged, { dir, check }]) => [merged, readAdditions(join(dir, folderNames.allure), check)]),
  );

  const folder = new OpenRunFolder(options.out, (check) => additions.get(check), past);
  await folder.writeResults(run);
  if (historyPath) saveHistory(historyPath, history, run);
  return { run, page: await folder.finish(run) };
}
