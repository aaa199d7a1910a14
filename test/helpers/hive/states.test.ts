import { expect } from 'chai';
import { whyUnmanaged } from '../../../helpers/hive/hub.ts';
import { belongsTo, complaintsOf } from '../../../helpers/hive/pool-watch.ts';
import { sizesToTry } from '../../../helpers/hive/scalable-pool.ts';
import { clusterDeployment, machinePool, machineSet } from '../../support/machines.ts';

describe('the states that only look like a Hive bug', () => {
  const annotated = (key: string, value: string) => ({
    metadata: { annotations: { [`hive.openshift.io/${key}`]: value } },
  });
  const unreachable = (status: string) => ({ status: { conditions: [{ type: 'Unreachable', status }] } });
  const unmanaged: [object, string][] = [
    [annotated('syncset-pause', 'true'), 'is paused by the annotation hive.openshift.io/syncset-pause'],
    [annotated('reconcile-pause', '1'), 'is paused by the annotation hive.openshift.io/reconcile-pause'],
    [annotated('fake-cluster', 'True'), 'hive.openshift.io/fake-cluster'],
    [annotated('relocate', ''), 'is being relocated'],
    [unreachable('True'), 'its Unreachable condition is True'],
    [unreachable('Unknown'), 'its Unreachable condition is Unknown'],
    [{ status: { conditions: [] } }, 'its Unreachable condition is absent'],
    [{ spec: { powerState: 'Hibernating' } }, 'is hibernating'],
    [{ status: { powerState: 'WaitingForNodes' } }, 'is not running but WaitingForNodes'],
    [{ spec: { installed: false } }, 'is not installed'],
    [{ spec: { clusterMetadata: undefined } }, 'is not installed'],
    [{ metadata: { deletionTimestamp: '2024-01-01T00:00:00Z' } }, 'is being deleted'],
  ];
  for (const [state, reason] of unmanaged) {
    it(`names ${JSON.stringify(state)}`, () =>
      void expect(whyUnmanaged(clusterDeployment('ours', state)))
        .to.include('team/ours')
        .and.include(reason));
  }
  for (const state of [{}, annotated('syncset-pause', 'false'), annotated('powerstate-pause', 'true')]) {
    it(`lets ${JSON.stringify(state)} through`, () =>
      void expect(whyUnmanaged(clusterDeployment('ours', state))).to.equal(undefined));
  }
});

describe('a MachinePool', () => {
  const pool = machinePool('ours', 'worker', { replicas: 3 });

  it('is scaled down and back, or up first below three replicas', () => {
    expect([5, 3, 2, 0].map(sizesToTry)).to.deep.equal([
      [4, 5],
      [2, 3],
      [3, 2],
      [1, 0],
    ]);
  });

  it('owns the MachineSets that have its label or that its status lists', () => {
    const labelled = (value: string) => machineSet('a', 1, { labels: { 'hive.openshift.io/machine-pool': value } });
    expect(belongsTo(pool, labelled('worker'))).to.equal(true);
    expect(belongsTo(pool, labelled('infra'))).to.equal(false);
    expect(belongsTo(pool, machineSet('ours-worker-0', 1))).to.equal(false);
    expect(belongsTo({ ...pool, status: { machineSets: [{ name: 'a' }] } }, machineSet('a', 1))).to.equal(true);
  });

  it('complains only by conditions that are bad for their type', () => {
    const conditions = [
      { type: 'MachineSetsGenerated', status: 'False', message: 'no clouds.yaml' },
      { type: 'Synced', status: 'True' },
      { type: 'NotEnoughReplicas', status: 'Unknown', reason: 'Initialized' },
      { type: 'InvalidSubnets', status: 'True', reason: 'SubnetsNotFound' },
      { type: 'UnsupportedConfiguration', status: 'False' },
    ];
    expect(complaintsOf({ ...pool, status: { conditions } })).to.deep.equal([
      'Hive reports MachineSetsGenerated=False: no clouds.yaml',
      'Hive reports InvalidSubnets=True: SubnetsNotFound',
    ]);
  });
});
