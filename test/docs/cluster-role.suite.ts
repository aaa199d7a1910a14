import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import type { Lab } from '../../lab/index.ts';
import { leavingNoTrace, root, runOn, scratch, withPage } from '../support/cli.ts';
import { accessIn, writeKubeconfig } from '../support/front.ts';
import { oc } from '../support/lab.ts';
import { onlySample } from '../support/whole-suite.ts';

export function clusterRoleSuite(lab: Lab, selection = onlySample) {
  describe('a run with docs/cluster-role.yaml', () => {
    let token: string;
    const asQa = () => [
      '--kubeconfig',
      writeKubeconfig({ cluster: accessIn(lab.kubeconfig).cluster, user: { token } }),
    ];
    const role = parse(readFileSync(join(root, 'docs/cluster-role.yaml'), 'utf8'));
    before(async () => {
      await oc(lab, ['create', 'serviceaccount', 'qa', '-n', 'default']);
      token = await oc(lab, ['create', 'token', 'qa', '-n', 'default']);
      await oc(lab, [
        'create',
        'clusterrolebinding',
        'qa',
        `--clusterrole=${role.metadata.name}`,
        '--serviceaccount=default:qa',
      ]);
    });

    it('lists what is missing before anything changes', async () => {
      const lacking = role.rules.filter(
        ({ resources }) => !resources.includes('kubeletconfigs') && !resources.includes('pods/log'),
      );
      await oc(lab, ['apply', '-f', '-'], { ...role, rules: lacking });
      const run = await leavingNoTrace(lab, () => runOn(lab, [...asQa(), '--bug', 'BZ-1779348']));
      expect(run.exitCode, run.output).to.equal(3);
      expect(run.check('BZ-1779348').reason)
        .to.include('create kubeletconfigs.machineconfiguration.openshift.io')
        .and.include('get pods/log');
      expect(run.check('BZ-1779348').steps.map(({ name }) => name)).to.not.include('Label the pool');
    });

    it('is enough for the checks, and the token turns up nowhere', async () => {
      await oc(lab, ['apply', '-f', '-'], role);
      const TMPDIR = scratch();
      const run = await leavingNoTrace(lab, () => runOn(lab, [...asQa(), ...selection], { ...withPage, TMPDIR }));
      expect(run.exitCode, run.output).to.equal(0);
      const files = readdirSync(run.out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      for (const text of [run.output, ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'))]) {
        expect(text.includes(token.slice(-40))).to.equal(false);
      }
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith('reverify'))).to.deep.equal([]);
    });
  });
}
