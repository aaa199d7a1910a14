// `reverify/mocha`, which mocha requires to make plain `npx mocha` a whole run.
import { realpathSync } from 'node:fs';
import { loadTypeScriptWith } from './mocha-typescript.js';

const { UsageError } = await import('../core/scenario/outcomes.ts');
const { exitCodeFor, takeOverExit } = await import('./failure.ts');
const { readMochaArguments, refusalOf } = await import('./mocha-arguments.ts');
const { MochaRun } = await import('./mocha-run.ts');
const { arrange } = await import('./mocha-suites.ts');
const { specFiles } = await import('./spec-files.ts');
const { settingsFor } = await import('./settings.ts');
const { importSpec, selectFrom } = await import('./specs.ts');

const exit = takeOverExit();
const orExit = (work) =>
  Promise.resolve()
    .then(work)
    .catch((error) => exit(exitCodeFor(error)));

const { specs, dryRun, bail } = await orExit(() => readMochaArguments(process.argv.slice(2)));
// --bail can stop only checks that have not started.
const loaded = await orExit(() =>
  settingsFor({ ...(specs.length > 0 && { spec: specs }), ...(bail && { jobs: '1' }) }),
);
const named = loaded.settings.specs.length > 0 && (await orExit(() => specFiles(loaded.settings)));
const configured = [];
let run;

// Mocha adds the specs on its command line to those in .mocharc.yml, where a user means them instead.
loadTypeScriptWith((file) => {
  configured.push(file);
  return orExit(() => (!named || named.includes(realpathSync(file))) && importSpec(file));
});

export function mochaGlobalSetup() {
  return orExit(async () => {
    if (this.isParallelMode()) throw refusalOf('parallel');
    // A team's own .mocharc.yml means that team's specs, never the built-in ones.
    if (!named && configured.length === 0)
      throw new UsageError('Mocha found no *.spec.ts or *.spec.md file. Name your specs.');
    if (!named) loaded.settings.specs = configured;
    const chosen = await selectFrom(loaded, this.suite);
    if (dryRun) return arrange(this.suite, chosen.selection);
    run = await MochaRun.open(chosen);
    await run.begin(this);
  });
}

// Mocha's own exit code is its count of failures.
export async function mochaGlobalTeardown() {
  await exit(await orExit(() => run?.end() ?? 0));
}
