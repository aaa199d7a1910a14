import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { loadBugs } from '../../cli/specs.ts';
import { cleanEnv, resultsIn, reverify, root, scratch, useUpstream } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';

const bugs = await loadBugs();
const checkCount = bugs.flatMap(({ checks }) => checks).length;

async function processesUnder(folder: string) {
  return (await execa('ps', ['-eo', 'args', '-ww'])).stdout.split('\n').filter((line) => line.includes(folder));
}

function expectAllVerified(out: string, output: string) {
  const { verdict } = resultsIn(out);
  expect(
    verdict.bugs.map(({ id, status }) => `${id} ${status}`),
    output,
  ).to.have.members(bugs.map(({ id }) => `${id} passed`));
  expect(verdict).to.include({ exitCode: 0, restored: true });
  // Each check belongs to one profile, and the other two skip it and say why.
  const skipped = verdict.checks.filter(({ status, reason }) => status === 'skipped' && reason !== '');
  expect([verdict.checks.length, skipped.length]).to.deep.equal([3 * checkCount, 2 * checkCount]);
}

describe('the whole suite on the labs', function () {
  this.timeout(labStartMs + 10 * 60_000);

  it("is verified by npm start, which leaves nothing behind and never reads the user's kubeconfig", async () => {
    const [ARTIFACT_DIR, TMPDIR, HOME] = [scratch(), scratch(), scratch()];
    mkdirSync(join(HOME, '.kube'));
    writeFileSync(join(HOME, '.kube/config'), 'reading: this: fails');
    const env = cleanEnv({
      ARTIFACT_DIR,
      TMPDIR,
      HOME,
      KUBECONFIG: join(HOME, '.kube/config'),
      npm_config_update_notifier: 'false',
    });
    // Without its scripts, npm does not reinstall what these tests are running from.
    const { exitCode, all } = await execa('npm', ['start', '--ignore-scripts'], {
      cwd: root,
      env,
      extendEnv: false,
      all: true,
      reject: false,
    });

    expect(exitCode, all).to.equal(0);
    expectAllVerified(ARTIFACT_DIR, all);
    expect(all).to.include(`Report: ${join(ARTIFACT_DIR, 'reverify-summary.html')}`);
    expect(readdirSync(join(ARTIFACT_DIR, 'comments'))).to.have.members(bugs.map(({ id }) => `${id}.md`));
    expect(readFileSync(join(ARTIFACT_DIR, 'junit_reverify.xml'), 'utf8')).to.include(`tests="${3 * checkCount}"`);
    expect([
      await processesUnder(TMPDIR),
      readdirSync(TMPDIR).filter((name) => name.startsWith('reverify')),
      readdirSync(join(HOME, '.kube')),
    ]).to.deep.equal([[], [], ['config']]);
  });

  it('stops its labs and writes its reports on Ctrl-C', async () => {
    const [out, TMPDIR] = [scratch(), scratch()];
    const args = [
      join(root, 'cli/reverify.js'),
      'run',
      '--lab',
      '--profile',
      'aws-upi',
      '--bug',
      'BZ-1779348',
      '--out',
      out,
    ];
    const child = execa(process.execPath, args, {
      env: cleanEnv({ TMPDIR }),
      extendEnv: false,
      detached: true,
      all: true,
      reject: false,
    });
    // As a terminal does: to the whole process group.
    child.stdout.on(
      'data',
      (chunk) => String(chunk).includes('Wait for the rolling update') && process.kill(-child.pid, 'SIGINT'),
    );
    const { exitCode, all } = await child;

    expect([exitCode, resultsIn(out).verdict?.exitCode, resultsIn(out).verdict?.restored], all).to.deep.equal([
      130,
      130,
      true,
    ]);
    expect(readdirSync(out)).to.include('reverify-summary.html');
    expect([
      await processesUnder(TMPDIR),
      readdirSync(TMPDIR).filter((name) => name.startsWith('reverify')),
    ]).to.deep.equal([[], []]);
  });

  it('is proven, check by check, against its bugs', async () => {
    const { exitCode, all } = await reverify(['prove']);
    expect([exitCode, all.includes(`${checkCount} of ${checkCount} checks are proven`)], all).to.deep.equal([0, true]);
  });

  describe('with the upstream CRDs', () => {
    const upstream = useUpstream();

    it('is verified too, with unknown fields refused', async () => {
      const out = scratch();
      const { all } = await reverify(['run', '--lab', '--crds', join(upstream, 'crds'), '--out', out]);
      expectAllVerified(out, all);
    });
  });
});
