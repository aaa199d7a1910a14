import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { readMochaArguments } from '../../cli/mocha-arguments.ts';
import { cleanEnv, resultsIn, reverify, root, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec } from '../support/running.ts';

function mocha(args: string[], env: object = {}) {
  const options = { cwd: root, env: cleanEnv({ ...env }), extendEnv: false, reject: false, all: true };
  return execa(process.execPath, ['node_modules/mocha/bin/mocha.js', ...args], options);
}

const preamble = `
  import { bug, check, expect } from 'reverify';
  const about = { title: 'Ours', component: 'Test' };
  const passing = (title) => check(title, {}, async () => void expect(1).to.equal(1));
  const boom = () => { throw new Error('boom'); };`;

describe('specs as mocha suites', () => {
  let mock: MockApi;
  let KUBECONFIG: string;
  before(async () => {
    mock = await MockApi.start();
    mock.answers['/version'] = { gitVersion: 'v1.34.3' };
    KUBECONFIG = writeKubeconfig({ cluster: { server: mock.url }, user: {} });
  });
  after(() => mock.stop());

  const outcomesIn = (out: string) =>
    resultsIn(out).verdict.checks.map(({ bug, title, status, reason }) => `${bug} ${title} ${status} ${reason}`.trim());

  it('have hooks, with the same results under reverify run and npx mocha', async () => {
    const [, spec] = ownSpec(`${preamble}
      bug('A-1', about, () => {
        let ready = false;
        before(async () => void (ready = await new Promise((resolve) => setTimeout(resolve, 10, true))));
        check('sees its hook', {}, async () => void expect(ready).to.equal(true));
        check('does nothing', {}, async () => {});
      });
      bug('A-2', about, () => { before(boom); passing('a'); passing('b'); });
      bug('A-3', about, () => { let n = 0; afterEach(() => ++n === 2 && boom()); passing('a'); passing('b'); passing('c'); });
      bug('A-4', about, () => { after(boom); passing('a'); check('b', {}, async () => void expect(1).to.equal(2)); });
      bug('A-5', about, () => { beforeEach(function () { this.skip(); }); passing('a'); });`);
    const outs = [scratch(), scratch()];
    const runs = await Promise.all([
      reverify(['run', '--spec', spec], { env: { KUBECONFIG, ARTIFACT_DIR: outs[0] } }),
      mocha([spec], { KUBECONFIG, ARTIFACT_DIR: outs[1] }),
    ]);
    for (const [index, { exitCode, all }] of runs.entries()) {
      expect(exitCode, all).to.equal(1);
      expect(outcomesIn(outs[index]).map((line) => line.replace(/ (in|for) "[^"]+"/, ''))).to.deep.equal([
        'A-1 sees its hook passed',
        'A-1 does nothing broken The check took no step, made no assertion and read nothing, so it has verified nothing.',
        'A-2 a broken The "before all" hook: boom failed: boom',
        'A-2 b broken The "before all" hook: boom failed: boom',
        'A-3 a passed',
        'A-3 b broken The "after each" hook failed: boom',
        'A-3 c broken The "after each" hook failed: boom',
        'A-4 a broken The "after all" hook: boom failed: boom',
        'A-4 b failed expected 1 to equal 2\nThe "after all" hook: boom failed: boom',
        'A-5 a skipped Skipped by its spec, through mocha.',
      ]);
    }
  });

  it('end a check whose timer throws, clean it up and go on', async () => {
    const spec = ownSpec(`${preamble}
      import { defineKind } from 'reverify';
      bug('A-1', about, () => {
        check('a', {}, async ({ cluster }) => {
          await cluster.change.create(defineKind('v1', 'Namespace'), { metadata: { name: 'ours' } });
          await new Promise(() => setTimeout(boom, 10));
        });
        passing('b');
      });`);
    const out = scratch();
    const { exitCode, all } = await reverify(['run', ...spec, '--out', out], {
      env: { KUBECONFIG, REVERIFY_PAGE: 'false' },
    });
    expect([exitCode, mock.all], all).to.deep.equal([3, []]);
    expect(outcomesIn(out).join('\n')).to.match(
      /^A-1 a broken Nothing was waiting for this error.*boom\nA-1 b passed$/s,
    );
  });

  it('do not exit 0 with a stray .only, nor let a hook outlast --max-time', async () => {
    const run = (source: string, ...flags: string[]) =>
      reverify(['run', ...ownSpec(preamble + source), ...flags], { env: { KUBECONFIG, REVERIFY_PAGE: 'false' } });
    const [only, slow] = await Promise.all([
      run(`describe.only('x', () => bug('A-1', about, () => passing('a'))); bug('A-2', about, () => passing('a'));`),
      run(
        `bug('A-1', about, () => { before(() => new Promise(() => setInterval(() => 0, 1000))); passing('a'); });`,
        '--max-time=5s',
      ),
    ]);
    expect([only.exitCode, slow.exitCode]).to.deep.equal([3, 3]);
    expect(only.all).to.include('An .only in a spec has left checks out');
    expect(slow.all).to.match(/"before all" hook.* failed: Timeout/);
  });

  it('do not let a hook that hangs outlast a signal', async () => {
    const spec = ownSpec(`${preamble}
      bug('A-1', about, () => { before(() => new Promise(() => console.log('hanging'))); passing('a'); });`);
    const run = reverify(['run', ...spec], { env: { KUBECONFIG } });
    run.stdout.on('data', (chunk) => String(chunk).includes('hanging') && run.kill('SIGINT'));
    expect((await run).exitCode).to.equal(130);
  });

  it('are narrowed by --grep, and joined by extra ones', async () => {
    const [, extra] = ownSpec(`${preamble} bug('A-1', about, () => { passing('wanted'); passing('other'); });`);
    const ARTIFACT_DIR = scratch();
    await mocha(['-g', 'wanted'], { KUBECONFIG, ARTIFACT_DIR, REVERIFY_EXTRA_SPECS: extra });
    const leftOut = 'skipped Left out by --grep.';
    expect(outcomesIn(ARTIFACT_DIR)).to.include.members([
      'A-1 wanted passed',
      `A-1 other ${leftOut}`,
      `NMO-34 keeps a private taint from start to end ${leftOut}`,
    ]);
  });

  it('are listed by --dry-run, each with its file, and with no cluster', async () => {
    const ARTIFACT_DIR = scratch();
    const { exitCode, stdout } = await mocha(['--dry-run', '--reporter', 'json'], { ARTIFACT_DIR });
    const files = Object.fromEntries(
      JSON.parse(stdout).tests.map(({ fullTitle, file }) => [fullTitle.split(' ')[0], file]),
    );
    expect([exitCode, resultsIn(ARTIFACT_DIR).verdict]).to.deep.equal([0, undefined]);
    expect(files['HIVE-2279']).to.equal(join(root, 'specs/hive/hive-2279.spec.ts'));
  });

  it('give the real error of a spec that does not load', async () => {
    const { exitCode, all } = await mocha([ownSpec(`${preamble} boom();`)[1]], { KUBECONFIG });
    expect([exitCode, /does not load: boom/.test(all)], all).to.deep.equal([2, true]);
  });

  it('refuse by name an option that cannot work', () => {
    for (const [name, ...args] of [
      ['parallel', '-p'],
      ['watch', '--watch'],
      ['retries', '--retries', '2'],
    ])
      expect(() => readMochaArguments(args, {})).to.throw(`--${name} is not supported`);
    expect(() => readMochaArguments([], { MOCHA_OPTIONS: '--parallel' })).to.throw('--parallel');
    expect(readMochaArguments(['--retries', '0', '-g', 'specs'], {})).to.deep.equal({ specs: [], dryRun: false });
  });
});
