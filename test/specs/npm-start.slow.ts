import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, root, scratch } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { processesUnder } from '../support/processes.ts';
import { bugs, checkCount, expectAllVerified } from '../support/whole-suite.ts';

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
});
