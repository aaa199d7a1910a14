import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, leavingNoTrace, resultsIn, useLab } from '../support/cli.ts';
import { eventually, oc } from '../support/lab.ts';

// Kubernetes 1.17 merges the subsets of Endpoints as it stores them.
const spec = `
  import { bug, check, eventually, expect, step } from 'reverify';
  const caughtBy = 'Both subsets are stored';
  const subsets = [80, 443].map((port) => ({ addresses: [{ ip: '192.0.2.10' }], ports: [{ name: 'p' + port, port }] }));
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'e' }, subsets });
  const keepsSubsets = async ({ oc }) => {
    const { stdout } = await oc({ input })\`create -f - -o json\`;
    await step(caughtBy, async () => void expect(JSON.parse(stdout).subsets).to.have.length(2));
  };
  const about = { title: 'Ours', component: 'Team', fixedIn: '4.6' };

  bug('TEAM-1', about, () => check('keeps subsets', { caughtBy }, keepsSubsets));
  bug('TEAM-2', about, () => check('disrupts', { caughtBy, disrupts: 'reboots nodes' }, keepsSubsets));
  bug('TEAM-3', about, () => {
    check('never ends', {}, async ({ oc }) => {
      await oc\`create configmap held --namespace default\`;
      await eventually(async () => expect.fail('not yet'), { within: '10m' });
    });
  });`;

/** `project` has the package installed. */
export function proveSuite(project: string) {
  describe('prove --broken --fixed', () => {
    const broken = useLab({ kubernetes: '1.17.5', workers: 0 });
    const fixed = useLab({ workers: 0 });

    before(() => {
      rmSync(join(project, 'reports'), { recursive: true, force: true });
      writeFileSync(join(project, 'team.spec.ts'), spec);
    });

    /** As a user whose variables all point at the fixed cluster, and allow disruption. */
    function prove(...args: string[]) {
      const env = cleanEnv({
        KUBECONFIG: fixed.kubeconfig,
        REVERIFY_KUBECONFIG: fixed.kubeconfig,
        REVERIFY_ALLOW_DISRUPTION: 'true',
        REVERIFY_OC: fixed.oc,
      });
      const sides = ['--broken', broken.settingsFile, '--fixed', fixed.kubeconfig];
      const options = {
        cwd: project,
        env,
        extendEnv: false,
        forceKillAfterDelay: false,
        all: true,
        reject: false,
      } as const;
      return execa(
        join(project, 'node_modules/.bin/reverify'),
        ['prove', '--spec', 'team.spec.ts', ...sides, ...args],
        options,
      );
    }
    const onBoth = <T>(work: () => Promise<T>) => leavingNoTrace(broken, () => leavingNoTrace(fixed, work));

    it('proves a check, runs none that disrupts, and keeps both reports', async () => {
      const { exitCode, all } = await prove('--bug', 'TEAM-1', '--bug', 'TEAM-2');
      expect(exitCode, all).to.equal(1);
      expect(all).to.match(/TEAM-1 +keeps subsets +passed +failed +your lab: 4.3.0-lab +yes +holds/);
      expect(all).to.match(/TEAM-2 +disrupts +skipped +skipped +- +yes +FAILS/);
      const versionIn = (side: string) => resultsIn(join(project, 'reports/out', side)).run.clusters[0].version;
      expect([versionIn('broken'), versionIn('fixed')]).to.deep.equal(['4.3.0-lab', '4.21.0-lab']);
    });

    it('proves one that disrupts when that is allowed', async () => {
      const { exitCode, all } = await prove('--bug', 'TEAM-2', '--allow-disruption');
      expect([exitCode, all.includes('1 of 1 checks are proven')], all).to.deep.equal([0, true]);
    });

    it('passes a signal on, and ends only when both clusters are clean', async () => {
      const { exitCode, all } = await onBoth(async () => {
        const proving = prove('--bug', 'TEAM-3', '--allow-disruption', '--out', 'stopped');
        try {
          for (const lab of [broken, fixed]) await eventually(() => oc(lab, ['get', 'configmap', 'held']), 120_000);
        } finally {
          proving.kill('SIGTERM');
        }
        return proving;
      });
      expect(exitCode, all).to.equal(143);
      for (const side of ['broken', 'fixed'])
        expect(resultsIn(join(project, 'stopped', side)).run, all).to.include({
          interruptedBy: 'SIGTERM',
          restored: true,
        });
    });
  });
}
