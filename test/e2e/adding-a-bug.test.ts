import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { split } from 'shlex';
import { leavingNoTrace, reverify, root, runOn, scratch, useLab } from '../support/cli.ts';
import { oc, ocJson } from '../support/lab.ts';
import { ownSpec } from '../support/running.ts';

const page = readFileSync(join(root, 'docs/adding-a-bug.md'), 'utf8');
const blocks = (language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map((match) => match[1]);

describe('docs/adding-a-bug.md', () => {
  const [spec, tour] = blocks('ts');

  it('leads from a skeleton to a proven spec', async () => {
    const cwd = scratch();
    const [create, prove] = blocks('sh').map((line) => split(line).slice(2));
    expect((await reverify(create, { cwd })).exitCode).to.equal(0);
    writeFileSync(join(cwd, prove[2]), spec, { flag: 'r+' });
    const { exitCode, all } = await reverify(prove, { cwd });
    expect([exitCode, all.includes('1 of 1 checks are proven')], all).to.deep.equal([0, true]);
  });

  describe('on kinds that have no helper', () => {
    const lab = useLab({ workers: 1 });

    it('has an example that passes, with the true exit code and output of a command on a node', async () => {
      const run = await leavingNoTrace(lab, () => runOn(lab, ownSpec(tour)));
      expect(run.exitCode, run.output).to.equal(0);
    });

    it('undoes writes that the real server respells, fills in or drops', async () => {
      await oc(lab, ['create', 'quota', 'q', '-n', 'default', '--hard=cpu=1']);
      await oc(lab, ['create', 'deployment', 'web', '-n', 'default', '--image=theirs', '--replicas=0']);
      const specs = async () =>
        (await ocJson(lab, ['get', 'quota,deployments,nodes', '-n', 'default'])).items.map(({ spec }) => spec);
      const before = await specs();
      const spec = ownSpec(`
        import { bug, check, defineKind, nodes } from 'reverify';
        bug('TEAM-2', { title: 'Writes loosely', component: 'Test' }, () => {
          check('c', {}, async ({ cluster: { change }, cluster }) => {
            const [quotas, q] = [defineKind('v1', 'ResourceQuota'), { namespace: 'default', name: 'q' }];
            const [deployments, web] = [defineKind('apps/v1', 'Deployment'), { namespace: 'default', name: 'web' }];
            await change.set(quotas, q, ['spec', 'hard', 'memory'], '2048Mi');
            await change.set(quotas, q, ['spec', 'hard', 'cpu'], 2);
            await change.set(deployments, web, ['spec', 'template', 'spec', 'containers'], [{ name: 'x', image: 'y' }]);
            await change.set(deployments, web, ['spec', 'template', 'spec', 'affinity', 'nodeAffinity'], {});
            const [{ metadata }] = await cluster.list(nodes);
            await change.add(nodes, metadata, ['spec', 'taints'], { key: 'k', value: '', effect: 'PreferNoSchedule' });
          });
        });`);
      const run = await runOn(lab, spec);
      expect([run.exitCode, run.run.warnings, await specs()], run.output).to.deep.equal([0, [], before]);
    });
  });
});
