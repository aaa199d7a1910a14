import { knownBugId } from '../../core/run/selection.ts';
import { conclude } from '../../core/scenario/verdict.ts';
import { expandHome } from '../../core/settings/load.ts';
import { bugIdsIn, mergeRuns } from '../../reports/index.ts';
import { formatSummary } from '../../reports/summary.ts';
import type { Flags } from '../flags.ts';
import { reportOptionsFor } from '../report-options.ts';
import { loadBugs, outFolder } from '../specs.ts';

async function requiredBugs(written: string[], runDirs: string[]): Promise<string[]> {
  if (written.length === 0) return [];
  // The runs may have had specs of their own.
  const ids = [...new Set([...(await loadBugs()).map(({ id }) => id), ...(await bugIdsIn(runDirs))])];
  return written.map((id) => knownBugId(id, ids, '--require'));
}

export async function report(writtenDirs: string[], flags: Flags): Promise<number> {
  const runDirs = writtenDirs.map(expandHome);
  const out = expandHome(outFolder(flags));
  const required = await requiredBugs(flags.require ?? [], runDirs);
  const options = await reportOptionsFor(out, flags.history && expandHome(flags.history));
  const { run, page } = await mergeRuns(runDirs, { ...options, out, required });
  console.log(formatSummary(run, page));
  return conclude(run).exitCode;
}
