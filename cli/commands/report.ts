import { knownBugId } from '../../helpers/run/selection.ts';
import { conclude } from '../../helpers/scenario/verdict.ts';
import { expandHome } from '../../helpers/settings/load.ts';
import { bugIdsIn, mergeRuns } from '../../reports/index.ts';
import { formatSummary } from '../../reports/summary.ts';
import type { Flags } from '../flags.ts';
import { loadBugs, outFolder } from '../specs.ts';

export async function report(writtenDirs: string[], flags: Flags): Promise<number> {
  const runDirs = writtenDirs.map(expandHome);
  // The runs may have had specs of their own.
  const ids = [...new Set([...(await loadBugs()).map(({ id }) => id), ...(await bugIdsIn(runDirs))])];
  const required = (flags.require ?? []).map((written) => knownBugId(written, ids, '--require'));
  const { run, page } = await mergeRuns(runDirs, {
    out: expandHome(outFolder(flags)),
    required,
    history: flags.history && expandHome(flags.history),
  });
  console.log(formatSummary(run, page));
  return conclude(run).exitCode;
}
