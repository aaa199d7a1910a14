import { existsSync, readdirSync } from 'node:fs';
import { restore } from '../../helpers/run/restore.ts';
import { exitCodes } from '../../helpers/scenario/verdict.ts';
import { ConsoleProgress } from '../../reports/console-progress.ts';
import type { Flags } from '../flags.ts';
import { listenForInterruption } from '../signals.ts';
import { loadBugs, settingsFor } from '../specs.ts';

export async function restoreCluster(flags: Flags): Promise<number> {
  // Which bugs are selected or required is no concern here, but a spec may define waits.
  const { settings, warnings } = settingsFor(flags);
  await loadBugs(settings.specs);
  await loadDomains();
  const progress = new ConsoleProgress();
  warnings.forEach((warning) => progress.warn(warning));
  const interruption = listenForInterruption();

  const problems = await restore(settings, progress, interruption.signal);
  progress.say(problems.length > 0 ? problems.join('\n') : 'Nothing of any run remains.');
  if (interruption.by) return exitCodes[interruption.by];
  return problems.length > 0 ? exitCodes.inconclusive : 0;
}

/** Each domain defines the waits that end its undo steps. */
async function loadDomains(): Promise<void> {
  const helpers = new URL('../../helpers/', import.meta.url);
  const entries = readdirSync(helpers).map((folder) => new URL(`${folder}/index.ts`, helpers));
  for (const entry of entries) if (existsSync(entry)) await import(entry.href);
}
