import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { mergeRuns, openRunFolder, ReportUsageError } from '../../reports/index.ts';
import { refusal, run, scratch, written } from './samples.ts';

const locksIn = (dir) => readdirSync(dir).filter((name) => name.startsWith('.'));
const stateOf = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => name !== '.reverify.lock')
    .map((name) => [name, statSync(join(dir, name)).ctimeMs]);

async function holdingRun(dir: string) {
  const program = fileURLToPath(new URL('programs/holding-run.js', import.meta.url));
  const child = execa(process.execPath, [program, dir], { reject: false });
  await Promise.race([once(child.stdout, 'data'), child.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  return { child };
}

describe('an output folder that another process has opened', () => {
  const at = scratch();

  it('is refused to a run and a merge, untouched, until that process ends', async () => {
    const out = at('live');
    const { child } = await holdingRun(out);
    try {
      const before = stateOf(out);
      const other = await written(at('other'), run());
      for (const open of [() => openRunFolder(out), () => mergeRuns([other], { out, required: [] })]) {
        const error = await refusal(open());
        expect(error).to.not.be.instanceOf(ReportUsageError);
        expect(error.message).to.include('Another reverify').and.include(out);
      }
      expect(stateOf(out)).to.deep.equal(before);
    } finally {
      child.stdin.end();
      await child;
    }
    expect(locksIn(out)).to.deep.equal([]);
  });

  it('stays with a process that stalls for some seconds', async () => {
    const out = at('stalled');
    const { child } = await holdingRun(out);
    child.kill('SIGSTOP');
    const resumed = sleep(8000).then(() => child.kill('SIGCONT'));
    try {
      expect((await refusal(openRunFolder(out))).message).to.include('Another reverify');
    } finally {
      await resumed;
      child.stdin.end();
      await child;
    }
  });

  it('is free once that process is killed', async () => {
    const out = at('killed');
    const { child } = await holdingRun(out);
    child.kill('SIGKILL');
    await child;
    expect(locksIn(out)).to.have.length(1);

    // Twice, as `run --lab` does.
    await openRunFolder(out);
    await (await openRunFolder(out)).finish(run());
    expect(locksIn(out)).to.deep.equal([]);
  });
});
