import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/scenario/outcomes.ts';
import type { Problem, RunResult } from '../../core/scenario/result.ts';
import { groupBy } from '../../core/scenario/verdict.ts';
import { readAdditions } from '../allure/additions.ts';
import { uuidOf } from '../allure/files.ts';
import { ReportUsageError } from '../errors.ts';
import { fileNames, folderNames } from '../folder/own-files.ts';
import { readRunFile } from '../stored/run-file.ts';
import { combine, type InputRun } from './combine.ts';
import { requireEveryShard } from './shards.ts';
import { entriesBefore } from '../history/history.ts';
import { canonical, historyFor, openFolder } from '../folder/open.ts';
import type { ReportOptions } from '../folder/run-folder.ts';

export interface MergeOptions extends ReportOptions {
  out: string;
  /** Ids of bugs that must pass, besides those that the runs require. */
  required: string[];
  /** Known to the caller that made the runs: what went wrong around them, and the signal that stopped them. */
  problems?: Problem[];
  interruptedBy?: RunResult['interruptedBy'];
  /** The runs are one shard on several labs, so the other shards are not expected. */
  isOneShard?: boolean;
}

export function readRuns(dirs: string[]): { inputs: InputRun[]; problems: Problem[] } {
  const inputs: InputRun[] = [];
  const problems: Problem[] = [];
  const missing = (text: string): void => void problems.push({ kind: 'missing-run', text });
  for (const dir of dirs) {
    const path = join(dir, fileNames.run);
    try {
      if (existsSync(path)) inputs.push({ dir, run: readRunFile(path) });
      else missing(`The run in ${dir} is missing: ${existsSync(dir) ? 'no run.json is there' : 'no such folder'}.`);
    } catch (error) {
      missing(`${path} cannot be read: ${messageOf(error)}.`);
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
  if (!options.isOneShard) requireEveryShard(run);
  if (options.interruptedBy) run.interruptedBy = options.interruptedBy;
  const additions = new Map(
    run.checks.map((merged, nth) => {
      const origin = origins[nth];
      return [uuidOf(merged), origin && readAdditions(join(origin.dir, folderNames.allure), origin.check)];
    }),
  );

  const folder = await openFolder(options.out, options, entriesBefore(run, history), (check) =>
    additions.get(uuidOf(check)),
  );
  return { run, page: await folder.finish(run) };
}
