// What .mocharc.yml loads, to make plain `npx mocha` a whole run.
import './mocha-typescript.js';

const { exitCodeFor, takeOverExit } = await import('./failure.ts');
const { specsNamed } = await import('./mocha-arguments.js');
const { MochaRun } = await import('./mocha-run.ts');

let run, exit;

export async function mochaGlobalSetup() {
  exit = takeOverExit();
  try {
    const named = specsNamed(process.argv.slice(2));
    run = await MochaRun.open(named.length > 0 ? { spec: named } : {});
    await run.begin(this);
  } catch (error) {
    await exit(exitCodeFor(error));
  }
}

// Mocha's own exit code is its count of failures.
export async function mochaGlobalTeardown() {
  await exit(await run.end().catch(exitCodeFor));
}
