import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { execa, execaSync } from 'execa';
import { fixture, program, read, scratch } from './samples.ts';

describe('generating the page', () => {
  const at = scratch();

  it('survives Ctrl-C, ignores its surroundings and leaves nothing behind', async () => {
    mkdirSync(at('tmp'));
    writeFileSync(at('allurerc.mjs'), 'throw new Error("not ours")');
    copyFileSync(fixture('history-v1.json'), at('history.json'));
    execaSync('git', ['init', '--quiet'], { cwd: at() });
    execaSync('git', ['remote', 'add', 'origin', 'https://github.com/some-team/some-repo.git'], { cwd: at() });
    const env = { HOME: at('no-home'), TMPDIR: at('tmp'), GITHUB_ACTIONS: 'true', GITHUB_WORKFLOW: 'some-job' };
    const child = execa('node', [program('interrupted-run.js')], { cwd: at(), env, detached: true, timeout: 120_000 });
    const lines = createInterface(child.stdout);
    await once(lines, 'line');
    const pressing = setInterval(() => process.kill(-child.pid!, 'SIGINT'), 20);
    try {
      await Promise.race([once(lines, 'line'), child]);
    } finally {
      clearInterval(pressing);
    }
    child.stdin.end();
    await child;

    const page = read(at('run', 'reverify-summary.html'));
    expect(/Interrupted by SIGINT.*/.test(page)).to.equal(true);
    expect(/Not restored|some-job|some-repo|googletagmanager/.exec(page)?.[0]).to.equal(undefined);
    expect(readdirSync(at('merged'))).to.include('reverify-summary.html');
    expect(readdirSync(at())).to.have.members(['.git', 'tmp', 'allurerc.mjs', 'history.json', 'run', 'merged']);
    // The TypeScript loader keeps its cache there.
    expect(readdirSync(at('tmp')).filter((name) => !name.startsWith('tsx-'))).to.deep.equal([]);
  });
});
