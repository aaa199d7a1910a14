import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { undo } from '../../../core/cluster/change/undo.ts';
import { apiBehind } from '../../../core/cluster/hub.ts';
import { toKubeconfig } from '../../../core/cluster/connection/kubeconfig.ts';
import { findDeployment, kubeconfigOf } from '../../../helpers/hive/hub.ts';
import { emptyMachinePool, poolToScale } from '../../../helpers/hive/index.ts';
import type { NeedContext } from '../../../core/cluster/need.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { scratch } from '../../support/cli.ts';
import { eventually } from '../../support/lab.ts';
import {
  expectEntries,
  clusterDeployment,
  machine,
  machinePool,
  machineSet,
  node,
  ofMasters,
} from '../../support/machines.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const poolLabel = 'hive.openshift.io/machine-pool';
const outcomeOf = (work: Promise<unknown>) => rejection(work).then((error) => `${statusOf(error)}: ${error.message}`);

const asDesired = async (resize) => expect(await resize.desiredReplicas()).to.equal(resize.replicas);

describe('Hive', () => {
  let hub: MockApi;
  let target: MockApi;
  const deployment = clusterDeployment('ours');
  const master = machine('master', { nodeRef: { name: 'master' } }, ofMasters);
  const workers = (replicas: number, status = {}) =>
    machineSet('set', replicas, { labels: { [poolLabel]: 'worker' }, status });
  const stored = (mock: MockApi, name: string) => mock.all.find(({ metadata }) => metadata.name === name);
  const keepKubeconfig = (user: object) =>
    hub.apply('ADDED', {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: 'team', name: 'ours-admin' },
      data: { kubeconfig: btoa(toKubeconfig({ cluster: { server: target.url }, user })) },
    });

  beforeEach(async () => {
    const pools = [machinePool('ours', 'worker', { replicas: 3 }), machinePool('theirs', 'worker', { replicas: 3 })];
    const machines = ['a', 'b', 'c'].flatMap((name) => [
      machine(name, { nodeRef: { name } }, workers(3).spec.selector.matchLabels),
      node(name, ['worker']),
    ]);
    hub = await MockApi.start([deployment, clusterDeployment('theirs'), ...pools]);
    target = await MockApi.start([master, workers(3), ...machines]);
    target.answers['/apis/policy/v1beta1/poddisruptionbudgets'] = { items: [], metadata: {} };
    keepKubeconfig({});
  });
  afterEach(() => Promise.all([hub.stop(), target.stop()]));

  function inContext<T>(
    deadlines: object,
    work: (context: Required<NeedContext>, findings: any) => Promise<T>,
  ): Promise<T> {
    return inScope({ deadlines: { stall: '0.2s', ...deadlines } }, (scope) => {
      const [cluster, onHub] = [clusterAt(target.url, scope), clusterAt(hub.url, scope)];
      const context = {
        cluster,
        hub: { cluster: onHub, deployment: stored(hub, 'ours') },
        settings: scope.settings,
        costs() {},
      };
      return work(context, scope.findings).finally(() =>
        Promise.all([cluster.ledger.release(), onHub.ledger.release()]),
      );
    });
  }

  describe('the ClusterDeployment', () => {
    const find = (wanted: object) => inContext({}, (context) => findDeployment(context.hub.cluster, wanted));

    it('is the one that is named, or that has the cluster id of the target', async () => {
      for (const wanted of [
        { name: 'ours' },
        { name: 'team/ours', clusterId: 'id-of-theirs' },
        { clusterId: 'id-of-ours' },
      ])
        expect((await find(wanted)).metadata.name).to.equal('ours');
    });

    it('is never guessed: the candidates are listed', async () => {
      for (const wanted of [{}, { clusterId: 'other' }, { name: 'our' }])
        expect(await outcomeOf(find(wanted))).to.match(/^skipped: .*Candidates: team\/ours, team\/theirs\.$/);
      hub.apply('ADDED', clusterDeployment('ours', { metadata: { namespace: 'copy' } }));
      expect(await outcomeOf(find({ name: 'ours' }))).to.match(/^skipped: Several.*team\/ours, copy\/ours\.$/);
    });

    it('is not reached through a kubeconfig that would run a program', async () => {
      const trace = join(scratch(), 'ran');
      keepKubeconfig({ exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'touch', args: [trace] } });
      const outcome = await outcomeOf(
        inContext({}, async ({ hub }) => apiBehind(hub.cluster, await kubeconfigOf(hub.cluster, deployment))),
      );
      expect(outcome).to.equal(
        'broken: Secret team/ours-admin uses exec, but may not run programs or read local files.',
      );
      expect([existsSync(trace), target.requests]).to.eql([false, []]);
    });
  });

  describe('a pool to scale', () => {
    const meet = () => inContext({}, (context) => poolToScale('openstack').meet(context));
    const autoscaled = machinePool('ours', 'worker', { autoscaling: { minReplicas: 1, maxReplicas: 3 } });
    const obstacles: [string, () => unknown, RegExp][] = [
      [
        'another platform',
        () => hub.apply('MODIFIED', clusterDeployment('ours', { spec: { platform: { aws: {} } } })),
        /^skipped: .* is on aws/,
      ],
      ['an autoscaled pool', () => hub.apply('MODIFIED', autoscaled), /^skipped: .*worker is autoscaled.*: none/],
      ["only other clusters' pools", () => hub.apply('DELETED', autoscaled), /^skipped: .*has no MachinePool/],
      ['no master Machine', () => target.apply('DELETED', master), /^broken: .*no master Machine/],
      [
        'an unready machine',
        () => target.apply('MODIFIED', workers(3, { readyReplicas: 2 })),
        /^broken: .*not at rest.*2 ready/,
      ],
    ];
    for (const [what, arrange, outcome] of obstacles) {
      it(`is not offered with ${what}`, async () => {
        arrange();
        expect(await outcomeOf(meet())).to.match(outcome);
      });
    }

    it('is not some other pool, where the workers are autoscaled', async () => {
      [autoscaled, machinePool('ours', 'infra', { replicas: 2 })].forEach((pool) => hub.apply('ADDED', pool));
      expect(await outcomeOf(meet())).to.match(/^skipped: .*hive.machinePool: infra/);
    });

    it('is not offered while Hive is down', async () => {
      const metadata = { namespace: 'hive', name: 'hive-controllers' };
      hub.apply('ADDED', { apiVersion: 'apps/v1', kind: 'Deployment', metadata, status: {} });
      expect(await outcomeOf(meet())).to.match(/^broken: Hive is down/);
    });
  });

  describe('scaling a pool', () => {
    const scaleDown = async (context: NeedContext) => (await poolToScale('openstack').meet(context)).scaleTo(2);

    it('fails where Hive leaves the MachineSets alone, with a chart, and is cleaned up all the same', () =>
      inContext({ hiveSync: '0.3s' }, async (context, findings) => {
        expect(await outcomeOf(asDesired(await scaleDown(context)))).to.match(/^failed: .*set has 3/s);
        expect(findings.charts[0].series.map(({ name, points }) => [name, points[0].value])).to.eql([
          ['desired', 3],
          ['ready', 3],
        ]);
        expect(findings.attachments[0].excerpt).to.equal('set: 3 desired, 3 current, 3 ready, 3 available');
        expect(await undo(context.hub.cluster)).to.eql({ errors: [], conflicts: [] });
        expect(stored(hub, 'ours-worker').spec.replicas).to.equal(3);
      }));

    it('is broken when someone else puts the replicas back', () =>
      inContext({ hiveSync: '1h' }, async (context) => {
        const outcome = outcomeOf(asDesired(await scaleDown(context)));
        const pool = stored(hub, 'ours-worker');
        hub.apply('MODIFIED', { ...pool, spec: { ...pool.spec, replicas: 3 } });
        expect(await outcome).to.match(/^broken: Someone else changed spec\.replicas .* from 2 to 3/);
        expect((await undo(context.hub.cluster)).errors).to.eql([]);
      }));

    it('is broken when the cluster is paused meanwhile', () =>
      inContext({ hiveSync: '1h' }, async (context) => {
        const outcome = outcomeOf(asDesired(await scaleDown(context)));
        hub.apply(
          'MODIFIED',
          clusterDeployment('ours', { metadata: { annotations: { 'hive.openshift.io/syncset-pause': 'true' } } }),
        );
        expect(await outcome).to.match(/^broken: .*is paused/);
      }));

    it('does not count as undone while Hive is late with the edit and has not put it back', () =>
      inContext({ hiveSync: '0.3s', stall: '2s' }, async (context) => {
        await scaleDown(context);
        target.requests.length = 0;
        const undoing = undo(context.hub.cluster);
        await eventually(() => expect(target.requests.join()).to.match(/machinesets\?watch/));
        const late = workers(2);
        target.apply('MODIFIED', { ...late, metadata: { ...late.metadata, generation: 2 } });
        expect((await undoing).errors.join()).to.include('they ask for 2 machines, and the pool for 3');
        expect(context.hub.cluster.ledger.steps).to.have.length(1);
      }));
  });

  describe("a new pool's labels and taints", () => {
    const create = async (context: NeedContext) => (await emptyMachinePool().meet(context)).create('t.test/a');

    /** A Hive from before it merged entries: the pool's replace whatever the MachineSet has. */
    async function overwrite(key: string): Promise<void> {
      const pool = await eventually(() => {
        const found = stored(hub, 'ours-rv-abcdef12');
        expect(found.spec.taints[0].key).to.equal(key);
        return found;
      });
      const { name, labels, taints } = pool.spec;
      const template = { spec: { metadata: { labels }, taints } };
      target.apply('MODIFIED', machineSet('new', 0, { labels: { [poolLabel]: name }, template }));
      hub.apply('MODIFIED', { ...pool, status: { machineSets: [{ name: 'new' }] } });
    }

    it("fail where the target's own are lost", () =>
      inContext({}, async (context) => {
        const [pool] = await Promise.all([create(context), overwrite('t.test/a')]);
        await pool.addOnTarget('t.test/theirs');
        expectEntries(pool, 't.test/a', 't.test/theirs');
        await Promise.all([pool.replaceEntries('t.test/b'), overwrite('t.test/b')]);
        expect(() => expectEntries(pool, 't.test/b', 't.test/theirs')).to.throw(
          /labels: \[ 't.test\/b' \].* to deeply equal .*theirs/,
        );
      }));

    it('cannot be judged where Hive makes no MachineSet', () =>
      inContext({ hiveSync: '0.3s' }, async (context) => {
        expect(await outcomeOf(create(context))).to.match(/^broken: .*has no MachineSet on the target/s);
        expect((await undo(context.hub.cluster)).errors).to.eql([]);
        expect(stored(hub, 'ours-rv-abcdef12')).to.equal(undefined);
      }));
  });
});
