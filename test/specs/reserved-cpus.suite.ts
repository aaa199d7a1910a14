import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import type { Lab } from '../../lab/index.ts';
import { leavingNoTrace, reverify, runOn } from '../support/cli.ts';
import { eventually, oc, ocCreate, ocJson } from '../support/lab.ts';
import { withNested } from '../../reports/run-facts.ts';

const id = 'BZ-1779348';
const bug = ['--bug', id];

const bootIds = async (lab) => (await ocJson(lab, ['get', 'nodes'])).items.map((node) => node.status.nodeInfo.bootID);
const attachments = (check, name: string) =>
  withNested(check).flatMap((step) => step.attachments.filter((one) => one.name === name));

async function passes(lab, args: string[], nodes: number) {
  const before = await bootIds(lab);
  const run = await leavingNoTrace(lab, () => runOn(lab, [...bug, ...args]));
  expect(run.verdict, run.output).to.deep.include({ schemaVersion: 1, exitCode: 0, restored: true });
  expect(run.exitCode).to.equal(0);
  expect((await bootIds(lab)).filter((bootId) => !before.includes(bootId))).to.have.length(nodes);
  expect(attachments(run.check(id), 'kubelet.conf')).to.have.length(nodes);
  return run;
}

async function giveWorkersAConfig(lab) {
  await oc(lab, ['label', 'mcp', 'worker', 'custom-kubelet=enabled']);
  const spec = {
    machineConfigPoolSelector: { matchLabels: { 'custom-kubelet': 'enabled' } },
    kubeletConfig: { maxPods: 333 },
  };
  const { status } = await ocJson(lab, ['get', 'mcp', 'worker']);
  await ocCreate(lab, {
    apiVersion: 'machineconfiguration.openshift.io/v1',
    kind: 'KubeletConfig',
    metadata: { name: 'owner' },
    spec,
  });
  await eventually(
    async () =>
      expect((await ocJson(lab, ['get', 'mcp', 'worker'])).status.configuration.name).to.not.equal(
        status.configuration.name,
      ),
    90_000,
  );
}

/** It leaves the workers with a KubeletConfig of their owner's. */
export function reservedCpusSuite(lab: Lab, era: 'current' | '4.3') {
  describe(`${id} in the era ${era}`, () => {
    it('passes with --pool master', () => passes(lab, ['--pool', 'master'], 3));

    it("passes by canary, carrying the owner's settings over", async () => {
      await giveWorkersAConfig(lab);
      const run = await passes(lab, [], 1);
      expect(attachments(run.check(id), 'kubelet.conf')[0].content).to.match(/maxPods"?: ?333/);
      expect(attachments(run.check(id), 'Kubelet journal of this boot')[0].excerpt).to.include('"0,2"');
      const comment = readFileSync(join(run.out, 'comments', `${id}.md`), 'utf8');
      expect(comment).to.include('oc debug node/').and.include('-lab').and.include('reservedSystemCPUs');
    });

    if (era === 'current') {
      it('rolls an already configured pool and gives it its own config back', () =>
        passes(lab, ['--pool', 'worker'], 2));
    } else {
      it('skips an already configured pool, whose config would go with ours, and bugs that were fixed later', async () => {
        const { stdout } = await reverify([
          'plan',
          '--config',
          lab.settingsFile,
          '--allow-disruption',
          '--pool',
          'worker',
          '--json',
        ]);
        const reasonOf = (bugId: string) =>
          JSON.parse(stdout).checks.find((check) => check.bug === bugId && check.action === 'skip')?.reason;
        expect(reasonOf(id)).to.include('before 4.7 deleting ours would delete its settings too');
        expect(reasonOf('BZ-1840881')).to.include('Fixed in 4.7, and this cluster is 4.3');
      });

      it('runs a later bug when it is named, and finds that it has no backport', async () => {
        const run = await leavingNoTrace(lab, () => runOn(lab, ['--bug', 'bz-1840881']));
        expect([run.exitCode, run.check('BZ-1840881').stoppedIn], run.output).to.deep.equal([
          1,
          ['The first applies again'],
        ]);
      });
    }
  });
}
