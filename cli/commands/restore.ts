import { restore } from '../../core/run/restore.ts';
import { exitCodes } from '../../core/scenario/verdict.ts';
import { ConsoleProgress } from '../../reports/console-progress.ts';
import type { Flags } from '../flags.ts';
import { listenForInterruption } from '../signals.ts';
import { specFiles } from '../spec-files.ts';
import { settingsFor } from '../settings.ts';
import { loadBugs } from '../specs.ts';

export async function restoreCluster(flags: Flags): Promise<number> {
  // Which bugs are selected or required is no concern here, but a spec may define waits.
  const { settings, warnings } = await settingsFor(flags);
  await loadBugs(specFiles(settings));
  const progress = new ConsoleProgress();
  warnings.forEach((warning) => progress.warn(warning));
  const interruption = listenForInterruption();

  const problems = await restore(settings, progress, interruption.signal, { dropRefused: flags.dropRefused });
  progress.say(problems.length > 0 ? problems.join('\n') : 'Nothing of any run remains.');
  if (interruption.by) return exitCodes[interruption.by];
  return problems.length > 0 ? exitCodes.inconclusive : 0;
}
