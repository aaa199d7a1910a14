import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, leavingNoTrace, resultsIn, root, runOn, scratch, useLab } from '../support/cli.ts';
import { reservedCpusSuite } from './reserved-cpus.suite.ts';

const id = 'BZ-1779348';
const bug = ['--bug', id];

describe('on a lab with two workers', () => reservedCpusSuite(useLab({ workers: 2 }), 'current'));

describe(`${id} with its bug`, () => {
  const lab = useLab({ faults: [id], workers: 2 });

  it('fails under plain mocha as under reverify run, naming node, field, expected and actual', async () => {
    const out = scratch();
    const env = cleanEnv({ REVERIFY_CONFIG: lab.settingsFile, REVERIFY_ALLOW_DISRUPTION: 'true', ARTIFACT_DIR: out });
    const mocha = [join(root, 'node_modules/mocha/bin/mocha.js'), 'specs/machine-config/bz-1779348.spec.ts'];
    const { exitCode, all } = await leavingNoTrace(lab, () =>
      execa(process.execPath, mocha, { cwd: root, env, extendEnv: false, all: true, reject: false }),
    );
    const { verdict, check } = resultsIn(out);

    expect([exitCode, verdict.exitCode, verdict.checks.length], all).to.deep.equal([1, 1, 1]);
    expect(check(id).reason).to.match(
      /^On ip-[\d-]+\..*: kubelet.conf reservedSystemCPUs: expected undefined to equal '0,2'$/,
    );
    const evidence = check(id)
      .steps.find(({ name }) => name === 'Gather evidence')
      .attachments.map(({ name }) => name)
      .join();
    expect(evidence).to.include('machineconfigpools').and.include('Log of openshift-machine-config-operator/');
    const results = readdirSync(join(out, 'allure-results')).filter((name) => name.endsWith('-result.json'));
    expect(
      results.map((name) => JSON.parse(readFileSync(join(out, 'allure-results', name), 'utf8')).status),
    ).to.deep.equal(['failed']);
  });
});

for (const [fault, cause] of [
  ['pool-degraded', /Pool worker is degraded: Node ip-/],
  ['debug-image-missing', /cannot get the image .*tools[^]*images\.debug/],
] as const) {
  describe(`${id} with ${fault}`, () => {
    const lab = useLab({ faults: [fault], workers: 2 });

    it('is broken, with the cause', async () => {
      const run = await leavingNoTrace(lab, () => runOn(lab, bug));
      expect([run.exitCode, run.check(id).status, run.verdict.restored], run.output).to.deep.equal([3, 'broken', true]);
      expect(run.check(id).reason).to.match(cause);
    });
  });
}
