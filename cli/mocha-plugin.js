// What .mocharc.yml loads, to make plain `npx mocha` a whole run.
import { existsSync } from 'node:fs';
import './mocha-typescript.js';

const { exitCodeFor } = await import('./failure.ts');
const { MochaRun } = await import('./mocha-run.ts');

let run;

export async function mochaGlobalSetup() {
  try {
    // Mocha adds files on its command line to those of .mocharc.yml. Whoever names a spec means only that one.
    const named = process.argv.filter((argument) => /\.spec\.m?ts$/.test(argument) && existsSync(argument));
    run = await MochaRun.open(named.length > 0 ? { spec: named } : {});
    await run.begin(this);
  } catch (error) {
    process.exit(exitCodeFor(error));
  }
}

// Mocha's own exit code is its count of failures.
export async function mochaGlobalTeardown() {
  const exitCode = await run.end().catch(exitCodeFor);
  await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit(exitCode);
}
