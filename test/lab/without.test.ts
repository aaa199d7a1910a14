import { existsSync } from 'node:fs';
import { expect } from 'chai';
import { reverify, useLab } from '../support/cli.ts';
import { eventually, oc, ocCreate, ocJson } from '../support/lab.ts';
import { conditionsOf, createKubeletConfig, mco, nodeNames, onNode } from './support.ts';

describe('a lab without its operators', () => {
  const lab = useLab({ workers: 1, without: ['machine-config', 'node-maintenance'] });

  it('has their kinds and initial objects, but not their pods', async () => {
    expect(await oc(lab, ['get', 'mcp', '-o', 'name'])).to.include('/worker');
    expect((await ocJson(lab, ['get', 'nodemaintenances'])).items).to.deep.equal([]);
    expect(await oc(lab, ['get', 'deployments', '-A'])).not.to.match(/machine-config|node-maintenance/);
  });

  it("has a node daemon that follows someone else's controller, and nothing else that acts", async () => {
    const [worker] = await nodeNames(lab, 'worker');
    const maintenance = { apiVersion: 'nodemaintenance.medik8s.io/v1beta1', kind: 'NodeMaintenance' };
    await ocCreate(lab, { ...maintenance, metadata: { name: 'unanswered' }, spec: { nodeName: worker } });
    await createKubeletConfig(lab, 'unanswered', 'worker', { maxPods: 100 });

    const annotate = (name: string, value: string) =>
      oc(lab, ['annotate', '--overwrite', 'node', worker, `${mco}/${name}=${value}`]);
    const untilNoted = (name: string, value: string) =>
      eventually(async () => {
        const node = await ocJson(lab, ['get', 'node', worker]);
        expect(node.metadata.annotations).to.include({ [`${mco}/${name}`]: value });
        return node;
      });
    const before = await untilNoted('state', 'Done');
    const { apiVersion, kind, spec } = await ocJson(lab, [
      'get',
      'mc',
      before.metadata.annotations[`${mco}/currentConfig`],
    ]);
    spec.config.storage.files.push({ path: '/etc/motd', contents: { source: 'data:,hello' } });
    await ocCreate(lab, { apiVersion, kind, metadata: { name: 'rendered-by-hand' }, spec });

    await annotate('desiredConfig', 'rendered-by-hand');
    for (const request of ['drain-rendered-by-hand', 'uncordon-rendered-by-hand']) {
      const waiting = await untilNoted('desiredDrain', request);
      expect(waiting.spec).not.to.have.property('unschedulable');
      await annotate('lastAppliedDrain', request);
    }
    const after = await untilNoted('currentConfig', 'rendered-by-hand');
    expect(after.status.nodeInfo.bootID).not.to.equal(before.status.nodeInfo.bootID);
    expect(await onNode(lab, worker, 'cat /etc/motd')).to.equal('hello');

    // A whole update has gone by, so a model would have answered.
    expect(await conditionsOf(lab, 'unanswered')).to.deep.equal([]);
    expect(await ocJson(lab, ['get', 'nodemaintenance', 'unanswered'])).not.to.have.property('status');
  });

  it('is stopped by lab down, which says so', async () => {
    const { exitCode, all } = await reverify(['lab', 'down', '--dir', lab.dir]);
    expect([exitCode, all, existsSync(lab.dir)]).to.deep.equal([0, `Stopped the lab in ${lab.dir}.`, false]);
  });
});
