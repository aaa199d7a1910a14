import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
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

  it("prints OpenShift's columns", async () => {
    const table = async (kind: string) => (await oc(lab, ['get', kind])).replace(/ +/g, ' ');
    expect(await table('mcp')).to.match(
      /^NAME CONFIG UPDATED UPDATING DEGRADED MACHINECOUNT READYMACHINECOUNT UPDATEDMACHINECOUNT DEGRADEDMACHINECOUNT AGE\n/,
    );
    expect(await table('co')).to.match(
      /^NAME VERSION AVAILABLE PROGRESSING DEGRADED SINCE MESSAGE\n\S+ 4\S+ True False False \d\w+/,
    );
    expect(await table('clusterversion')).to.match(
      /^NAME VERSION AVAILABLE PROGRESSING SINCE STATUS\nversion (\S+) True False \d\w+ Cluster version is \1$/,
    );
  });

  it('has what the real Machine Config controller reads', async () => {
    const singletons = 'featuregates,images,schedulers,nodes.config.openshift.io,apiservers,machineconfigurations';
    const [gate, ...others] = (await ocJson(lab, ['get', singletons, 'cluster'])).items;
    expect(others).to.have.length(5);
    const { version } = (await ocJson(lab, ['get', 'clusterversion', 'version'])).status.desired;
    const enabled = [{ name: 'RotateKubeletServerCertificate' }, { name: 'NodeLogQuery' }];
    expect(gate.status.featureGates).to.deep.equal([{ version, enabled, disabled: [] }]);

    const { spec } = await ocJson(lab, ['get', 'controllerconfig', 'machine-config-controller']);
    expect(spec).to.include.keys('baseOSContainerImage', 'ipFamilies', 'dns', 'network', 'cloudProviderCAData');
    // The real CRD refuses empty bytes, and a network without this key.
    for (const data of [spec.rootCAData, spec.kubeAPIServerServingCAData]) expect(atob(data)).to.include('CERTIFICATE');
    expect(spec.network).to.have.keys('mtuMigration');
    expect(spec.infra.status.platformStatus.type).to.equal('AWS');
    const secret = await ocJson(lab, ['get', 'secret', '-n', spec.pullSecret.namespace, spec.pullSecret.name]);
    expect(secret.type).to.equal('kubernetes.io/dockerconfigjson');
    await oc(lab, ['get', 'namespace', 'openshift-machine-config-operator']);
  });

  it('has nothing for the real counterpart of a model that is left in', async () => {
    expect(await oc(lab, ['get', 'crds', '-o', 'name'])).not.to.include('dnses');
  });

  it("leaves the deadlines that wait for them at the suite's defaults", () => {
    const { deadlines } = parse(readFileSync(lab.settingsFile, 'utf8'));
    expect(deadlines).not.to.have.any.keys('controller', 'configRetry', 'poolQuiet', 'nodeUpdate');
    expect(deadlines).not.to.have.any.keys('maintenanceRefresh', 'maintenanceDrain');
    expect(deadlines).to.include({ machine: '12s' });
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
    // 4.3 appends, so a path can come twice.
    for (const text of ['overruled', 'hello'])
      spec.config.storage.files.push({ path: '/etc/motd', contents: { source: `data:,${text}` } });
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
    await untilNoted('state', 'Done');

    // A whole update has gone by, so a model would have answered.
    expect(await conditionsOf(lab, 'unanswered')).to.deep.equal([]);
    expect(await ocJson(lab, ['get', 'nodemaintenance', 'unanswered'])).not.to.have.property('status');
  });

  it('is stopped by lab down, which says so', async () => {
    const { exitCode, all } = await reverify(['lab', 'down', '--dir', lab.dir]);
    expect([exitCode, all, existsSync(lab.dir)]).to.deep.equal([0, `Stopped the lab in ${lab.dir}.`, false]);
  });
});
