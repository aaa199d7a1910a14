import type Mocha from 'mocha';
import { UsageError } from '../../core/scenario/outcomes.ts';
import type { Flags } from '../flags.ts';
import { MochaRun } from '../mocha-run.ts';
import { loadSelection, specMocha } from '../specs.ts';

export async function run(flags: Flags): Promise<number> {
  const labOnly = (['profile', 'era', 'kubernetes', 'nodes', 'fault', 'crds'] as const).find(
    (flag) => flags[flag] !== undefined,
  );
  if (labOnly) throw new UsageError(`--${labOnly} goes with --lab.`);

  const mochaRun = await MochaRun.open(await loadSelection(flags), flags);
  const mocha = specMocha();
  await new Promise((resolve, reject) => {
    mocha.globalSetup(function (this: unknown) {
      return mochaRun.begin(this as Mocha.Runner).catch(reject);
    });
    mocha.run(resolve);
  });
  return mochaRun.end();
}
