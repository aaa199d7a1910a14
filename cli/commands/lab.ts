import { join } from 'shlex';
import { exitCodes } from '../../core/scenario/verdict.ts';
import { expandHome } from '../../core/settings/load.ts';
import { labState, startLab, stopLab } from '../../lab/index.ts';
import type { Flags } from '../flags.ts';
import { listenForInterruption } from '../signals.ts';

export async function labUp({ dir, fault, crds, ...shape }: Flags & { dir: string }): Promise<number> {
  const interruption = listenForInterruption();
  try {
    const lab = await startLab({
      ...shape,
      faults: fault,
      crds: crds && expandHome(crds),
      dir: expandHome(dir),
      signal: interruption.signal,
      onProgress: console.log,
    });
    console.log(`\nRun the suite:  ${join(['reverify', 'run', '--config', lab.settingsFile, '--allow-disruption'])}`);
    console.log(`Look around:    ${join([lab.oc, '--kubeconfig', lab.kubeconfig, 'get', 'nodes'])}`);
    console.log(`Stop it:        ${join(['reverify', 'lab', 'down', '--dir', lab.dir])}`);
    return 0;
  } catch (error) {
    if (interruption.by) return exitCodes[interruption.by];
    throw error;
  }
}

export async function labDown(dir: string): Promise<number> {
  const outcome = {
    running: `Stopped the lab in ${dir}.`,
    abandoned: `Stopped what was left of the lab in ${dir}, whose supervisor had died.`,
    absent: `No lab is running in ${dir}.`,
  }[labState(expandHome(dir))];
  await stopLab(expandHome(dir));
  console.log(outcome);
  return 0;
}
