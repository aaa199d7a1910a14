import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import type { Lab } from '../../lab/index.ts';
import { blocks, example, markdownSpecs, saved, typeScriptSpecs } from '../support/adding-a-bug.ts';
import { leavingNoTrace, noPage, reverify, runOn, scratch } from '../support/cli.ts';
import { oc, ocJson } from '../support/lab.ts';
import { markdownSpec } from '../support/markdown.ts';
import { ownSpec } from '../support/running.ts';

export function addingABugSuite(lab: Lab) {
  describe('adding a bug', () => {
    it("has a page whose examples pass, as do the README's", async () => {
      const listed = await reverify(example('list'), saved(markdownSpecs[0]));
      expect(listed.all).to.include('OCPBUGS-99999').and.include('BZ-1779348');

      const sources = [
        ...typeScriptSpecs,
        ...markdownSpecs,
        markdownSpec('POD-1', { verify: blocks('console', 'docs/markdown-specs.md')[0] }),
        ...['ts', 'markdown'].flatMap((language) => blocks(language, 'README.md')),
      ];
      const folder = scratch();
      sources.forEach((text, at) =>
        writeFileSync(join(folder, `${at}.spec.${text.startsWith('---') ? 'md' : 'ts'}`), text),
      );
      const { run, output } = await leavingNoTrace(lab, () => runOn(lab, ['--spec', folder]));
      expect(
        run.checks.map(({ status }) => status),
        output,
      ).to.deep.equal(sources.map(() => 'passed'));
    });

    it('drafts the spec where the page says, and the draft of a plain transcript passes', async () => {
      const cwd = scratch();
      writeFileSync(
        join(cwd, 'report.txt'),
        '$ oc create configmap a\nconfigmap/a created\n$ oc get cm/a -o name\nconfigmap/a\n',
      );
      const drafted = await reverify(example('new'), { cwd });
      expect(drafted.exitCode, drafted.all).to.equal(0);
      const { exitCode, output } = await runOn(lab, ['--spec', join(cwd, example('run').at(-1))], noPage);
      expect(exitCode, output).to.equal(0);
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
}
