import { expect } from 'chai';
import { resultsIn, reverify, scratch } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { ownSpec } from '../support/running.ts';

describe('run --lab --kubernetes 1.25.3', function () {
  this.timeout(labStartMs);

  it('passes a check on that control plane, and reports OpenShift 4.12', async () => {
    const out = scratch();
    const spec = ownSpec(`
      import { bug, check, expect, nodes } from 'reverify';
      bug('OWN-1', { title: 'Ours', component: 'Test' }, () => {
        check('runs 1.25.3', {}, async ({ cluster, oc }) => {
          expect(JSON.parse((await oc\`get --raw /version\`).stdout).gitVersion).to.equal('v1.25.3');
          expect((await cluster.list(nodes))[0].status.nodeInfo.kubeletVersion).to.equal('v1.25.3');
          const { stderr } = await oc({ reject: false })\`run root --image=any --privileged\`;
          expect(stderr).to.include('violates PodSecurity');
        });
      });`);
    const lab = ['--lab', '--profile', 'aws-upi', '--kubernetes', '1.25.3'];
    const { exitCode, all } = await reverify(['run', ...lab, ...spec, '--out', out]);

    expect(exitCode, all).to.equal(0);
    expect(resultsIn(out).run.clusters.map(({ version }) => version)).to.deep.equal(['4.12.0-lab']);
  });
});
