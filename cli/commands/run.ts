import Mocha from 'mocha';
import { UsageError } from '../../helpers/scenario/outcomes.ts';
import type { Flags } from '../flags.ts';
import { MochaRun } from '../mocha-run.ts';

export async function run(flags: Flags): Promise<number> {
  const labOnly = (['profile', 'era', 'nodes', 'fault', 'crds'] as const).find((flag) => flags[flag] !== undefined);
  if (labOnly) throw new UsageError(`--${labOnly} goes with --lab.`);

  const mochaRun = await MochaRun.open(flags);
  // The base reporter prints nothing: the console is written from the run result.
  const mocha = new Mocha({ reporter: Mocha.reporters.Base });
  await new Promise((resolve, reject) => {
    mocha.globalSetup(function (this: unknown) {
      return mochaRun.begin(this as Mocha.Runner).catch(reject);
    });
    mocha.run(resolve);
  });
  return mochaRun.end();
}
