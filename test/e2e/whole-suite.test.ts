import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, resultsIn, root, scratch } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { bugs, checkCount, expectAllVerified } from '../support/whole-suite.ts';

async function processesUnder(folder: string) {
  return (await execa('ps', ['-eo', 'args', '-ww'])).stdout.split('\n').filter((line) => line.includes(folder));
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
});
