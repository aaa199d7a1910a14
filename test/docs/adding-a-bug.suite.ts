import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { translate } from '../../cli/transcript/index.ts';
import type { Lab } from '../../lab/index.ts';
import { draft, example, excerpt, otherSpecs, polished } from '../support/adding-a-bug.ts';
import { leavingNoTrace, reverify, runOn, scratch, root } from '../support/cli.ts';
import { oc, ocJson } from '../support/lab.ts';
import { ownSpec } from '../support/running.ts';

export function addingABugSuite(lab: Lab) {
  describe('adding a bug', () => {
    /** Runs the specs, and gives each bug's status and the step that it stopped in. */
    async function outcomesOf(sources: string[]) {
      const folder = scratch();
      sources.forEach((source, at) => writeFileSync(join(folder, `${at}.spec.ts`), source));
      const { run, output } = await leavingNoTrace(lab, () => runOn(lab, ['--spec', folder]));
      return {
        output,
        outcomes: run.checks.map(({ bug, status, stoppedIn = [] }) => [bug, status, ...stoppedIn].join(' ')),
      };
    }

    it('has a page whose draft and examples pass', async () => {
      const { cwd, file } = await draft();
      const drafted = readFileSync(file, 'utf8');
      expect(drafted).to.include(excerpt.replace(/^(?=.)/gm, '    '));
      const listed = await reverify(example('list'), { cwd });
      expect(listed.all).to.include('OCPBUGS-99999').and.include('BZ-1779348');

      const { outcomes, output } = await outcomesOf([
        drafted.replaceAll('OCPBUGS-99999', 'DRAFT-1'),
        polished,
        ...otherSpecs,
        /^```ts\n([^]*?)^```/m.exec(readFileSync(join(root, 'README.md'), 'utf8'))[1],
      ]);
      const ids = ['DRAFT-1', 'OCPBUGS-99999', 'TEAM-1', 'TEAM-2', 'TEAM-3', 'TEAM-7'];
      expect(outcomes, output).to.have.members(ids.map((id) => `${id} passed`));
    });

    it('from a transcript gives a spec that is green unedited, and red where the record differs', async () => {
      const recorded = readFileSync(new URL('fixtures/transcript.txt', import.meta.url), 'utf8');
      const variants = {
        'SAME-1': recorded,
        'OUTPUT-1': recorded.replace('web created', 'web configured'),
        'STATUS-1': recorded.replace('$?\n1', () => '$?\n0'),
        'PIPE-1': recorded.replace('oc get pods', 'oc get pods | sort'),
      };
      const sources = Object.entries(variants).map(([id, transcript]) => translate(id, 'Tests', transcript).source);
      const { outcomes, output } = await outcomesOf(sources);
      expect(outcomes, output).to.have.members([
        'SAME-1 passed',
        'OUTPUT-1 failed oc apply Deployment',
        'STATUS-1 failed oc get configmap missing',
        'PIPE-1 broken TODO: finish the translation',
      ]);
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
