import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { draftFrom } from '../../../cli/draft/index.ts';
import type { Lab } from '../../../lab/index.ts';
import { leavingNoTrace, noPage, runOn, scratch } from '../../support/cli.ts';
import { plain } from './support.ts';

export function draftsSuite(lab: Lab) {
  describe('unedited drafts', () => {
    it('pass only where the cluster agrees and nothing is left to look at', async () => {
      const cases: [status: string, ...lines: string[]][] = [
        ['passed', ...plain, '$ oc get quota -o yaml | grep namespace:', '    namespace: theirs'],
        [
          'passed',
          ...['$ cat ~/a.yaml', '{ apiVersion: v1, kind: Endpoints, metadata: { name: a } }', '$ k create -f ~/a.yaml'],
          'Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice',
          ...['endpoints/a created', '$ k create cm b', 'configmap/b created'],
          ...['$ k get cm b', 'NAME   DATA   AGE', 'b      0      9d'],
          ...['$ k get cm c', 'Error from server (NotFound): configmaps "c" not found', '$ echo $?', '1'],
        ],
        ['failed', '$ oc get co machine-config -o yaml', '...', 'status: "True"', 'type: Degraded'],
        ['passed', '$ oc get co machine-config -o yaml', '...', 'status: "False"', 'type: Degraded'],
        ['broken', '1. Break the pool first.', ...plain],
      ];
      const folder = scratch();
      cases.forEach(([, ...lines], at) =>
        writeFileSync(join(folder, `${at}.spec.md`), draftFrom(lines.join('\n'), `TEAM-${at + 1}`, 'Tests').text),
      );
      const { check, output } = await leavingNoTrace(lab, () => runOn(lab, ['--spec', folder], noPage));
      const statuses = cases.map((_, at) => check(`TEAM-${at + 1}`).status);
      expect(statuses, output).to.deep.equal(cases.map(([status]) => status));
    });
  });
}
