import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import '../../../helpers/index.ts';
import { effectsOf } from '../../../core/cluster/change/effects.ts';
import { subjectOf } from '../../../core/cluster/change/object-writes.ts';
import { settle as waitOut } from '../../../core/cluster/change/settle.ts';
import { undo } from '../../../core/cluster/change/undo.ts';
import { toKubeconfig } from '../../../core/cluster/connection/kubeconfig.ts';
import { defineKind } from '../../../core/cluster/kinds.ts';
import { machineSets } from '../../../helpers/machine-api/kinds.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { clusterDeployment, machine, machinePool, machineSet, node, ofMasters } from '../../support/machines.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const namespace = 'openshift-machine-api';
const maxSize = 'machine.openshift.io/cluster-api-autoscaler-node-group-max-size';
const withSpec = (object: any, spec: object) => ({ ...object, spec: { ...object.spec, ...spec } });
const withMetadata = (object: any, metadata: object) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const keptBy = (object: any, name: string, kind = 'MachineSet') =>
  withMetadata(object, { ownerReferences: [{ kind, name }] });
const object = (apiVersion: string, kind: string, metadata: object, spec: object) => ({
  ...{ apiVersion, kind, metadata, spec },
});

const workers = machineSet('workers', 1);
const worker = keptBy(machine('workers-a', { nodeRef: { name: 'a' } }, workers.spec.selector.matchLabels), 'workers');
const master = machine('master-0', { nodeRef: { name: 'm' } }, ofMasters);
const keptMaster = keptBy(master, 'cluster', 'ControlPlaneMachineSet');
const controlPlane = object(
  'machine.openshift.io/v1',
  'ControlPlaneMachineSet',
  { namespace, name: 'cluster' },
  { state: 'Active', replicas: 3 },
);
const inactive = withSpec(controlPlane, { state: 'Inactive' });
const autoscaler = object(
  'autoscaling.openshift.io/v1beta1',
  'MachineAutoscaler',
  { namespace, name: 'a' },
  { maxReplicas: 3, scaleTargetRef: { name: 'workers' } },
);
const clusterAutoscaler = object('autoscaling.openshift.io/v1', 'ClusterAutoscaler', { name: 'default' }, {});
const pool = (spec: object) => machinePool('ours', 'extra', spec);
const gate = object('config.openshift.io/v1', 'FeatureGate', { name: 'cluster' }, {});
const version = object('config.openshift.io/v1', 'ClusterVersion', { name: 'version' }, { channel: 'a' });

describe('writes that launch machines or cannot be reversed', () => {
  let mock: MockApi;
  beforeEach(async () => {
    mock = await MockApi.start([workers, worker, master, node('a', ['worker']), controlPlane]);
    mock.answers['/apis/policy/v1beta1/poddisruptionbudgets'] = { items: [], metadata: {} };
    mock.apply('ADDED', clusterDeployment('ours'));
    const data = { kubeconfig: btoa(toKubeconfig({ cluster: { server: mock.url }, user: {} })) };
    mock.apply('ADDED', {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: 'team', name: 'ours-admin' },
      data,
    });
  });
  afterEach(() => mock.stop());

  const on = <T>(work: (cluster: any) => Promise<T>, settings = {}) =>
    inScope({ deadlines: { machine: '5s' }, ...settings }, (scope) => {
      const cluster = clusterAt(mock.url, scope);
      return work(cluster).finally(() => cluster.ledger.release());
    });
  async function assess(before: any, after: any) {
    const { apiVersion, kind, metadata } = after ?? before;
    const subject = subjectOf(defineKind(apiVersion, kind), metadata);
    return (await on((cluster) => effectsOf({ subject, before, after, ours: !before }, cluster)))[0] ?? {};
  }

  const none = undefined;
  const adopting = withSpec(machineSet('new', 0), { selector: { matchLabels: ofMasters } });
  // prettier-ignore
  const writes: [string, any, any, string][] = [
    ['a set of no replicas', none, machineSet('new', 0), 'contained machines-gone'],
    ['a set that leaves its replicas out', none, withSpec(machineSet('new', 0), { replicas: none }), 'disturbs machines-gone'],
    ['a set where no controller looks', none, withMetadata(machineSet('new', 2), { namespace: 'own' }), ''],
    ['a set that would adopt the masters', none, adopting, 'permanent machines-gone'],
    ['scaling a set', workers, withSpec(workers, { replicas: 0 }), 'disturbs machine-sets-at-rest'],
    ["a set's policy", workers, withSpec(workers, { deletePolicy: 'Oldest' }), ''],
    ["a set's bounds", workers, withMetadata(workers, { annotations: { [maxSize]: '3' } }), 'disturbs machine-sets-at-rest'],
    ['a new Machine', none, machine('new', {}), 'disturbs machine-gone'],
    ['annotating a Machine', worker, withMetadata(worker, { annotations: { a: 'b' } }), ''],
    ['tainting through a Machine', worker, withSpec(worker, { taints: [{}] }), 'permanent'],
    ["deleting a set's Machine", worker, none, 'disturbs replaced machine-sets-at-rest'],
    ['deleting a lone Machine', master, none, 'disturbs'],
    ['deleting a kept master', keptMaster, none, 'disturbs replaced control-plane-machines-at-rest'],
    ['resizing the control plane', controlPlane, withSpec(controlPlane, { replicas: 5 }), 'disturbs control-plane-machines-at-rest'],
    ['editing an inactive control plane set', inactive, withSpec(inactive, { replicas: 5 }), ''],
    ['activating it', inactive, controlPlane, 'permanent control-plane-machines-at-rest'],
    ['a MachineAutoscaler', none, autoscaler, 'disturbs machine-sets-at-rest'],
    ['a ClusterAutoscaler with no set to resize', none, clusterAutoscaler, ''],
    ['a MachineHealthCheck', none, object('machine.openshift.io/v1beta1', 'MachineHealthCheck', { namespace, name: 'h' }, {}), 'disturbs machine-sets-at-rest'],
    ['a pool of no replicas', none, pool({}), 'contained hive-pool-removed'],
    ['a pool that may grow', none, pool({ autoscaling: { minReplicas: 0, maxReplicas: 2 } }), 'disturbs hive-pool-removed hive-pool-machines-gone'],
    ['a pool without a spec', none, { ...pool({}), spec: none }, 'contained'],
    ['scaling a pool', pool({ replicas: 1 }), pool({ replicas: 2 }), 'disturbs hive-pool-resized'],
    ["a pool's labels", pool({ replicas: 1 }), pool({ replicas: 1, labels: { a: 'b' } }), ''],
    ['a feature set', gate, withSpec(gate, { featureSet: 'TechPreviewNoUpgrade' }), 'permanent'],
    ['labelling the FeatureGate', gate, withMetadata(gate, { labels: { a: 'b' } }), ''],
    ['an upgrade', version, withSpec(version, { desiredUpdate: { version: '5.0.0' } }), 'permanent'],
    ['a capability', version, withSpec(version, { capabilities: { baselineCapabilitySet: 'vCurrent' } }), 'permanent'],
    ['an override', version, withSpec(version, { overrides: [{ unmanaged: true }] }), 'permanent'],
    ['another channel', version, withSpec(version, { channel: 'b' }), ''],
  ];
  for (const [what, before, after, expected] of writes) {
    it(`knows ${what}: ${expected || 'no effect'}`, async () => {
      const effect = await assess(before, after);
      const flags = ['contained', 'disturbs', 'permanent', 'replaced'].filter((flag) => effect[flag]);
      expect([...flags, ...(effect.settles ?? []).map(({ name }) => name)].join(' ')).to.equal(expected);
    });
  }

  it('takes a ClusterAutoscaler to disturb where the sets may not be read', async () => {
    mock.intercept = ({ url }, response) => url!.includes('machinesets') && !!response.writeHead(403).end('{}');
    expect((await assess(none, clusterAutoscaler)).disturbs).to.include('resize the MachineSets');
  });

  it('sends no such write unless disruption is allowed', async () => {
    const scale = (cluster) => cluster.change.set(machineSets, workers.metadata, ['spec', 'replicas'], 3);
    const error = await rejection(on(scale, { allowDisruption: false }));
    expect(`${statusOf(error)}: ${error.message}`).to.match(/^skipped: This check launches 2 of the machines/);
    expect(mock.requests.filter((request) => !/^GET|dryRun/.test(request))).to.eql([]);
  });

  /** The work must still be waiting until `finish` has run. */
  async function endsOnlyAfter<T>(work: Promise<T>, finish: () => unknown): Promise<T> {
    expect(await Promise.race([work, sleep(250, 'waiting')])).to.equal('waiting');
    finish();
    return work;
  }
  const settle = async (before: any, after: any) => {
    const { settles } = await assess(before, after);
    return () =>
      on(async (cluster) => {
        for (const wait of settles) await waitOut(cluster, wait, true);
      });
  };

  it("waits for a new set's Machines whatever their labels, and not for those of a set with a longer name", () =>
    on(async (cluster) => {
      const annotations = { 'machine.openshift.io/machine': `${namespace}/work-ers-a` };
      mock.apply('ADDED', withMetadata(node('b', ['worker']), { annotations }));
      await cluster.change.create(machineSets, machineSet('work', 1));
      const launched = mock.apply('ADDED', keptBy(machine('work-a', {}), 'work'));
      expect((await endsOnlyAfter(undo(cluster), () => mock.apply('DELETED', launched))).errors).to.eql([]);
    }));

  it('waits for a set that is put back to lose its extra Machine', () =>
    on(async (cluster) => {
      await cluster.change.set(machineSets, workers.metadata, ['spec', 'replicas'], 2);
      const extra = mock.apply('ADDED', machine('workers-b', {}, worker.metadata.labels));
      expect((await endsOnlyAfter(undo(cluster), () => mock.apply('DELETED', extra))).errors).to.eql([]);
    }));

  it('does not wait for a Machine that had failed before', async () => {
    const sick = mock.apply('MODIFIED', machineSet('workers', 1, { status: { readyReplicas: 0 } }));
    mock.apply('MODIFIED', { ...worker, status: { phase: 'Failed' } });
    await (
      await settle(sick, withSpec(sick, { replicas: 2 }))
    )();
    const error = await rejection((await settle(workers, withSpec(workers, { replicas: 2 })))());
    expect(error.message).to.include('workers-a has failed');
  });

  it('says how to put back a set that an autoscaler has left at another size', async () => {
    const wait = await settle(none, autoscaler);
    await wait();
    mock.apply('DELETED', worker);
    mock.apply('MODIFIED', machineSet('workers', 0));
    expect((await rejection(wait())).message).to.match(/left at 0 replicas.*oc .*scale .* workers --replicas=1/);
  });

  it('waits for the masters to be updated', async () => {
    const status = { replicas: 3, readyReplicas: 3, updatedReplicas: 2 };
    mock.apply('MODIFIED', { ...controlPlane, status });
    await endsOnlyAfter((await settle(keptMaster, none))(), () =>
      mock.apply('MODIFIED', { ...controlPlane, status: { ...status, updatedReplicas: 3 } }),
    );
  });

  it("waits for a deleted pool's machines", async () => {
    const orphan = mock.apply('ADDED', keptBy(machine('extra-a', {}), 'extra'));
    await endsOnlyAfter((await settle(none, pool({ replicas: 1 })))(), () => mock.apply('DELETED', orphan));
  });
});
