import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/scenario/outcomes.ts';
import type { RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { readAdditions } from '../allure/additions.ts';
import { uuidOf } from '../allure/files.ts';
import { ReportUsageError } from '../errors.ts';
import { fileNames, folderNames } from '../folder/own-files.ts';
import { readRunFile } from '../folder/run-file.ts';
import { combine, type InputRun } from './combine.ts';
import { entriesBefore } from './history.ts';
import { canonical, historyFor, RecordedFolder, type ReportOptions } from './recorded-folder.ts';

export interface MergeOptions extends ReportOptions {
  out: string;
  /** Ids of bugs that must pass, besides those that the runs require. */
  required: string[];
  /** Known to the caller that made the runs: what went wrong around them, and the signal that stopped them. */
  problems?: string[];
  interruptedBy?: RunResult['interruptedBy'];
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
  const places = groupBy(runDirs, canonical);
  if (places.has(canonical(options.out))) {
    throw new ReportUsageError(`The output folder ${options.out} is one of the runs to merge; choose another.`);
  }
  const history = historyFor(options.out, options);

  const { inputs, problems } = readRuns([...places.values()].map(([dir]) => dir));
  const { run, origins } = combine(inputs, options.required, [...(options.problems ?? []), ...problems]);
  if (options.interruptedBy) run.interruptedBy = options.interruptedBy;
  const additions = new Map(
    run.checks.map((merged, nth) => {
      const origin = origins[nth];
      return [uuidOf(merged), origin && readAdditions(join(origin.dir, folderNames.allure), origin.check)];
    }),
  );

  const folder = new RecordedFolder(options.out, options, entriesBefore(run, history), (check) =>
    additions.get(uuidOf(check)),
  );
  return { run, page: await folder.finish(run) };
}
