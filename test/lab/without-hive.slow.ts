import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { minimalCrd } from '../../lab/api/crds.ts';
import { scratch, useLab } from '../support/cli.ts';
import { eventually, oc, ocCreate, ocJson } from '../support/lab.ts';

describe('a lab without Hive and the Machine API', () => {
  const crds = scratch();
  const given = { SyncSet: 'hive.openshift.io', ClusterSync: 'hiveinternal.openshift.io', Widget: 'example.test' };
  for (const [kind, group] of Object.entries(given))
    writeFileSync(join(crds, `${kind}.json`), JSON.stringify(minimalCrd({ apiVersion: `${group}/v1`, kind })));
  const lab = useLab({ profile: 'openstack', workers: 1, without: ['hive', 'machine-api'], crds });
  const hub = () => ({ oc: lab.oc, kubeconfig: join(lab.dir, 'hub-kubeconfig') });
  const inMachineApi = ['-n', 'openshift-machine-api'];

  it('puts each CRD, given or its own, on the cluster where it belongs', async () => {
    const pluralsOn = async (cluster) =>
      (await ocJson(cluster, ['get', 'crds'])).items.map(({ spec }) => spec.names.plural);
    const ofHub = ['clusterdeployments', 'machinepools', 'machinepoolnameleases', 'syncsets', 'clustersyncs'];
    expect(await pluralsOn(hub())).to.have.members(ofHub);
    const onTarget = await pluralsOn(lab);
    expect(onTarget).to.include.members(['widgets', 'machineautoscalers', 'dnses']);
    expect(onTarget.filter((plural) => ofHub.includes(plural))).to.deep.equal([]);
  });

  it("prints OpenShift's columns", async () => {
    expect(await oc(lab, ['get', 'machineset', ...inMachineApi])).to.match(
      /^NAME +DESIRED +CURRENT +READY +AVAILABLE +AGE\n/,
    );
    expect(await oc(hub(), ['get', 'machinepool', '-n', 'nightly'])).to.match(
      /^NAME +POOLNAME +CLUSTERDEPLOYMENT +REPLICAS\n\S+ +worker +lab +1$/,
    );
  });

  it('has what the real controllers read', async () => {
    expect((await ocJson(hub(), ['get', 'statefulset', '-n', 'hive', 'hive-machinepool'])).spec.replicas).to.equal(0);
    const { platform } = (await ocJson(hub(), ['get', 'cd', '-n', 'nightly', 'lab'])).spec;
    const secret = await ocJson(hub(), [
      'get',
      'secret',
      '-n',
      'nightly',
      platform.openstack.credentialsSecretRef.name,
    ]);
    expect(secret.data).to.have.keys('clouds.yaml');
    const labelled = await ocJson(lab, ['get', 'machinesets', '-A', '-l', 'hive.openshift.io/machine-pool=worker']);
    expect(labelled.items).to.have.length(1);
    expect((await ocJson(lab, ['get', 'dns', 'cluster'])).spec.baseDomain).to.equal('lab.test');
    expect(parse(readFileSync(lab.settingsFile, 'utf8')).deadlines).not.to.have.any.keys('hiveSync', 'machine');
  });

  it("launches and ends someone else's Machine, and leaves MachineSets and MachinePools alone", async () => {
    const { items } = await ocJson(lab, ['get', 'machines', ...inMachineApi]);
    expect(items.map(({ status }) => status.phase)).to.deep.equal(Array(4).fill('Running'));
    const [{ apiVersion, kind, spec }] = items;
    const metadata = { namespace: 'openshift-machine-api', name: 'by-hand' };
    await ocCreate(lab, { apiVersion, kind, metadata, spec: { providerSpec: spec.providerSpec } });
    await eventually(async () => {
      const { status } = await ocJson(lab, ['get', 'machine', 'by-hand', ...inMachineApi]);
      expect(status).to.nested.include({ phase: 'Running', 'nodeRef.name': 'by-hand' });
    });
    await oc(lab, ['delete', 'machine', 'by-hand', ...inMachineApi]);
    expect(await oc(lab, ['get', 'nodes', '-o', 'name'])).not.to.include('by-hand');

    // A Machine has come and gone, so a model would have answered.
    expect((await ocJson(lab, ['get', 'machinesets', ...inMachineApi])).items[0]).not.to.have.property('status');
    expect((await ocJson(hub(), ['get', 'machinepools', '-n', 'nightly'])).items[0]).not.to.have.property('status');
  });
});
