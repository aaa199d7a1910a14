import { expect } from 'chai';
import { differences, snapshot, type Lab } from '../../lab/index.ts';
import { eventually, oc, ocCreate, ocJson } from '../support/lab.ts';
import { restrictedPod } from './support.ts';

function templateOf(name: string, script: string, more: object) {
  const { metadata, spec } = restrictedPod(name, '', script);
  return { metadata: { labels: metadata.labels }, spec: { ...spec, ...more } };
}

/** A test for the lab of the enclosing suite, so that each era is tried without a lab of its own. */
export function itRunsOrdinaryWorkloads(labOf: () => Lab) {
  it('runs Jobs, StatefulSets, endpoints and quota, honours readiness gates, and keeps no trace of them', async () => {
    const lab = labOf();
    const before = await snapshot(lab);
    const gate = 'example.com/open';
    const selector = { app: 'db' };
    const gated = templateOf('db', '', { restartPolicy: 'Always', readinessGates: [{ conditionType: gate }] });
    const items = [
      ['v1', 'ResourceQuota', { hard: { services: '5' } }],
      ['v1', 'Service', { selector, ports: [{ port: 80 }] }],
      ['batch/v1', 'Job', { template: templateOf('once', 'true', {}) }],
      ['apps/v1', 'StatefulSet', { serviceName: 'db', selector: { matchLabels: selector }, template: gated }],
    ].map(([apiVersion, kind, spec]) => ({ apiVersion, kind, metadata: { name: 'db', namespace: 'usual' }, spec }));
    await oc(lab, ['create', 'namespace', 'usual']);
    // The quota comes last, since it refuses what it covers until it has been counted.
    await oc(lab, ['create', '-f', '-'], { apiVersion: 'v1', kind: 'List', items: items.slice(1) });
    await ocCreate(lab, items[0]);
    const read = (...names: string[]) => ocJson(lab, ['get', '-n', 'usual', ...names]);

    await eventually(async () => {
      const [quota, job, endpoints, pod] = (await read('quota/db', 'job/db', 'endpoints/db', 'pod/db-0')).items;
      expect(quota.status.used).to.deep.equal({ services: '1' });
      expect(job.status.succeeded).to.equal(1);
      expect(endpoints.subsets[0].notReadyAddresses).to.have.length(1);
      const conditions = pod.status.conditions.map(({ type, status }) => `${type}=${status}`);
      expect(conditions).to.include.members(['ContainersReady=True', 'Ready=False']);
    });
    const open = JSON.stringify({ status: { conditions: [{ type: gate, status: 'True' }] } });
    await oc(lab, ['patch', '-n', 'usual', 'pod/db-0', '--subresource=status', '-p', open]);
    await eventually(async () => expect((await read('endpoints/db')).subsets[0].addresses).to.have.length(1));

    await oc(lab, ['delete', 'namespace', 'usual']);
    expect(differences(before, await snapshot(lab))).to.deep.equal([]);
  });
}
