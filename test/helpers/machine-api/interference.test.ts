import { expect } from 'chai';
import { emptyMachinePool, poolToScale } from '../../../helpers/hive/index.ts';
import { awsUpiCluster } from '../../../helpers/installer/index.ts';
import { machineSetCopy } from '../../../helpers/machine-api/index.ts';
import { toKubeconfig } from '../../../core/cluster/connection/kubeconfig.ts';
import { attempt } from '../../../core/run/attempt.ts';
import { here } from '../../../core/scenario/scope.ts';
import { settingsSchema } from '../../../core/settings/schema.ts';
import { oldAnnotation, scaleDownAlone } from '../../../specs/cloud-compute/bz-2109258/scale-down.ts';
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
import { clusterAt } from '../../support/scope.ts';

const poolLabel = 'hive.openshift.io/machine-pool';
const owning = (manager: string, ...path: string[]) => ({
  manager,
  fieldsV1: path.reduceRight((inner, key) => ({ [`f:${key}`]: inner }), {}),
});

describe('others at work on pools and machines', () => {
  let hub: MockApi;
  let target: MockApi;
  const stored = (mock: MockApi, name: string) => mock.all.find(({ metadata }) => metadata.name === name);
  function edit(mock: MockApi, name: string, change: (object: any) => unknown, ...managedFields: object[]) {
    const object = structuredClone(stored(mock, name));
    change(object);
    mock.apply('MODIFIED', { ...object, metadata: { ...object.metadata, managedFields } });
  }

  beforeEach(async () => {
    const workers = machineSet('set', 3, { labels: { [poolLabel]: 'worker' } });
    const machines = ['a', 'b', 'c'].flatMap((name) => [
      machine(`set-${name}`, { nodeRef: { name } }, workers.spec.selector.matchLabels),
      node(name, ['worker']),
    ]);
    target = await MockApi.start([machine('master', { nodeRef: { name: 'm' } }, ofMasters), workers, ...machines]);
    target.answers['/apis/policy/v1beta1/poddisruptionbudgets'] = { items: [], metadata: {} };
    const data = { kubeconfig: btoa(toKubeconfig({ cluster: { server: target.url }, user: {} })) };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'team', name: 'ours-admin' }, data };
    hub = await MockApi.start([clusterDeployment('ours'), machinePool('ours', 'worker', { replicas: 3 }), secret]);
  });
  afterEach(() => Promise.all([hub.stop(), target.stop()]));

  /** The status and reason of a check with this body, once it is judged. */
  async function verdictOf(body: (context: any) => Promise<unknown>, deadlines = {}): Promise<string> {
    const short = { hiveSync: '0.4s', machine: '0.4s', controller: '0.4s' };
    const settings = settingsSchema().parse({ allowDisruption: true, deadlines: { ...short, ...deadlines } });
    const progress = { say() {}, warn() {}, waiting: () => ({ update() {}, [Symbol.dispose]() {} }) };
    const check = async () => {
      const { scope } = here();
      scope.writer = { check: 'a test' };
      const [cluster, onHub] = [clusterAt(target.url, scope), clusterAt(hub.url, scope)];
      await body({ cluster, hub: { cluster: onHub, deployment: stored(hub, 'ours') }, settings, costs() {} });
    };
    const { status, reason } = await attempt(check, settings, progress, new AbortController().signal);
    return `${status}: ${reason}`;
  }
  const refuseDryRuns = (webhook: string) => {
    const message = `admission webhook "${webhook}" denied the request: no`;
    target.intercept = ({ url }, response) =>
      url!.includes('dryRun') && !!response.writeHead(403).end(JSON.stringify({ message }));
  };

  describe('scaling a pool', () => {
    const scaling = (meanwhile = () => undefined as unknown, deadlines = {}) =>
      verdictOf(async (context) => {
        const resize = await (await poolToScale('openstack').meet(context)).scaleTo(2);
        meanwhile();
        await resize.desiredReplicas();
        await resize.settledSize();
      }, deadlines);
    const controller = (kind: string, name: string, replicas: number, readyReplicas: number) =>
      hub.apply('ADDED', {
        ...{ apiVersion: 'apps/v1', kind, metadata: { namespace: 'hive', name } },
        ...{ spec: { replicas }, status: { readyReplicas } },
      });
    const poolController = (replicas: number, ready: number) =>
      controller('StatefulSet', 'hive-machinepool', replicas, ready);
    const report = (generated: string) =>
      edit(hub, 'ours-worker', (pool) => {
        const synced = { type: 'Synced', status: 'False', message: 'machinesets "set" already exists' };
        pool.status = { conditions: [{ type: 'MachineSetsGenerated', status: generated }, synced] };
      });
    const resize = (replicas: number, manager: string) =>
      edit(target, 'set', ({ spec }) => (spec.replicas = replicas), owning(manager, 'spec', 'replicas'));
    const patient = { hiveSync: '1h', machine: '1h' };

    it('blames a running pool controller, whatever the state of the other controllers', async () => {
      poolController(1, 1);
      controller('Deployment', 'hive-controllers', 1, 0);
      expect(await scaling()).to.match(/^failed: Hive did not set/);
      expect(hub.requests.join()).to.include('control-plane%3Dmachinepool').and.not.include('controller-manager');
    });

    it('is broken while a pod of the pool controller is down', async () => {
      poolController(2, 1);
      expect(await scaling()).to.match(/^broken: Hive is down: StatefulSet hive\/hive-machinepool has 1 of 2/);
    });

    it('takes a controller of no replicas to run elsewhere', async () => {
      poolController(0, 0);
      expect(await scaling()).to.match(/^failed: .*taken to run elsewhere/s);
    });

    it('is broken if the controller is stopped meanwhile', async () => {
      poolController(1, 1);
      expect(await scaling(() => poolController(0, 0))).to.match(/^broken: .*scaled StatefulSet .* to 0/);
    });

    it("is broken before any write where Hive has said that an adopted cluster's set exists", async () => {
      edit(target, 'set', ({ metadata }) => (metadata.labels = {}));
      report('True');
      expect(await scaling()).to.match(/^broken: Hive cannot write.*already exists.*adopted/);
      expect(stored(hub, 'ours-worker').spec.replicas).to.equal(3);
    });

    it('is broken where Hive says so later', async () =>
      expect(await scaling(() => report('True'))).to.match(/^broken: .*Hive cannot write/s));

    it('still fails where Hive cannot generate the sets', async () =>
      expect(await scaling(() => report('False'))).to.match(/^failed/));

    it('is broken, not green, where admission keeps the replicas', async () => {
      hub.normalise = (pool) => ({ ...pool, spec: { ...pool.spec, replicas: 3 } });
      expect(await scaling()).to.match(/^broken: Someone else changed spec.replicas .* from 2 to 3/);
    });

    it("names who puts the target's set back", async () => {
      const meddle = () => [resize(2, 'hive'), resize(3, 'argocd')];
      expect(await scaling(meddle, patient)).to.match(/^broken: Someone else \(field manager argocd\) set .* to 3/);
    });

    it('names an autoscaler that resizes the set first', async () => {
      const annotations = { 'machine.openshift.io/cluster-api-autoscaler-node-group-max-size': '6' };
      edit(target, 'set', ({ metadata }) => (metadata.annotations = annotations));
      expect(await scaling(() => resize(4, 'cluster-autoscaler'))).to.match(/^broken: .*manager cluster-autoscaler/);
    });

    it('is broken if the master Machines go', async () =>
      expect(await scaling(() => target.apply('DELETED', stored(target, 'master')))).to.match(/^broken: .*no master/));
  });

  describe("a new pool's entries", () => {
    const taintsBy = (manager: string) => owning(manager, 'spec', 'template', 'spec', 'taints');
    function writeSet(keys: string[], manager = 'hive') {
      const labels = Object.fromEntries(keys.map((key) => [key, 'true']));
      const template = { spec: { metadata: { labels }, taints: keys.map((key) => ({ key })) } };
      const set = machineSet('new', 0, { labels: { [poolLabel]: 'rv-abcdef12' }, template });
      set.metadata.managedFields = [owning('hive', 'metadata', 'labels', poolLabel), taintsBy(manager)];
      target.apply('MODIFIED', set);
    }
    async function follow(key: string, keys: string[]) {
      await eventually(() => expect(stored(hub, 'ours-rv-abcdef12').spec.taints[0].key).to.equal(key));
      writeSet(keys);
      edit(hub, 'ours-rv-abcdef12', (pool) => (pool.status = { machineSets: [{ name: 'new' }] }));
    }
    const replacing = (meanwhile: () => unknown, result: string[]) =>
      verdictOf(
        async (context) => {
          const [pool] = await Promise.all([
            (await emptyMachinePool().meet(context)).create('t/a'),
            follow('t/a', ['t/a']),
          ]);
          await pool.addOnTarget('t/theirs');
          meanwhile();
          const replaced = pool.replaceEntries('t/b');
          await Promise.all([replaced, follow('t/b', result)]);
          expectEntries(pool, 't/b', 't/theirs');
        },
        { hiveSync: '10s' },
      );

    it("fail where Hive's own write loses the target's", async () =>
      expect(await replacing(() => undefined, ['t/b'])).to.match(/^failed/));

    it("are broken where somebody else takes the target's off", async () =>
      expect(await replacing(() => writeSet(['t/a'], 'argocd'), ['t/b'])).to.match(
        /^broken: .*\(field manager argocd\) took t\/theirs off MachineSet new/,
      ));

    it('fail where Hive does that between two edits of the pool', async () =>
      expect(await replacing(() => writeSet(['t/a']), ['t/b'])).to.match(/^failed/));

    it("are skipped where the target's webhooks refuse", async () => {
      refuseDryRuns('regular-user-validation.managed.openshift.io');
      expect(await replacing(() => undefined, [])).to.match(/^skipped: .*does not let us edit MachineSet/);
    });
  });

  describe("a MachineSet of the run's own", () => {
    const name = '-reverify-abcdef12';
    function launch(machineName: string, status: object = { nodeRef: { name: machineName.at(-1) } }) {
      const count = target.all.filter(({ metadata }) => metadata.name.startsWith('own-')).length + 1;
      const launched = machine(machineName, status, stored(target, name).spec.template.metadata.labels);
      launched.metadata.creationTimestamp = launched.metadata.creationTimestamp.replace(/\.\d+/, '');
      target.apply('ADDED', launched);
      const counts = { replicas: count, readyReplicas: count, availableReplicas: count, fullyLabeledReplicas: count };
      edit(target, name, (set) => (set.status = counts));
    }
    const withSet = (body: (set: any, cluster: any) => Promise<unknown>, deadlines = {}) =>
      verdictOf(async (context) => {
        const set = await (await machineSetCopy(2).meet(context)).create({ deletePolicy: 'Newest' });
        await body(set, context.cluster);
      }, deadlines);
    const remove = (machineName: string) => target.apply('DELETED', stored(target, machineName));

    it("is skipped by a managed cluster's webhook, but not by the Machine API's own", async () => {
      refuseDryRuns('regular-user-validation.managed.openshift.io');
      expect(await withSet(async () => undefined)).to.match(/^skipped: .*does not let us create a MachineSet/);
      refuseDryRuns('validation.machineset.machine.openshift.io');
      expect(await withSet(async () => undefined)).to.match(/^passed/);
    });

    it('gets Machines of different ages from an instant cloud', async () => {
      const growing = async (set) => {
        launch('own-a');
        const second = eventually(() => expect(stored(target, name).spec.replicas).to.equal(2));
        const [machines] = await Promise.all([set.addYoungerMachine(), second.then(() => launch('own-b'))]);
        expect(machines).to.eql({ older: 'own-a', younger: 'own-b' });
      };
      expect(await withSet(growing, { machine: '10s' })).to.equal('passed: ');
    });

    it("does not go on while the controller's cache lacks the annotation", async () => {
      const annotating = (set) => {
        ['own-a', 'own-b'].forEach((one) => launch(one));
        return set.group.views.machines.sync().then(() => set.annotate('own-a', oldAnnotation, 'true'));
      };
      expect(await withSet(annotating)).to.match(/^broken: .*did not see the annotation.*counts 2.*there are 1/s);
    });

    const annotate = (machineName: string, annotations: Record<string, string>) =>
      edit(
        target,
        machineName,
        ({ metadata }) => (metadata.annotations = annotations),
        owning('them', 'metadata', 'annotations'),
      );
    const editSpec = (spec: object) =>
      edit(target, name, (set) => Object.assign(set.spec, spec), owning('them', 'spec'));
    const nothing = () => undefined;
    // prettier-ignore
    const scaleDowns: [string, () => unknown, () => unknown, RegExp][] = [
      ['the annotated one goes', nothing, () => remove('own-a'), /^passed/],
      ['the other goes', nothing, () => remove('own-b'), /^failed/],
      ['the annotated one was deleted before', () => remove('own-a'), nothing, /^broken: Someone else deleted Machine own-a/],
      ['the annotation is taken off', () => annotate('own-a', {}), () => remove('own-b'), /^broken: .*delete-machine.* of Machine .*own-a/],
      ['the other is marked too', () => annotate('own-b', { 'machine.openshift.io/delete-machine': 'x' }), nothing, /^broken: .*manager them\) marked Machine own-b/],
      ['the policy is changed', () => editSpec({ deletePolicy: 'Oldest' }), () => remove('own-a'), /^broken: .*manager them\) changed spec.deletePolicy/],
      ['the replicas are put back', nothing, () => editSpec({ replicas: 2 }), /^broken: .*manager them\) changed spec.replicas/],
      ['the set is deleted', nothing, () => remove(name), /^broken: MachineSet .* was deleted by someone else/],
    ];
    for (const [what, before, after, verdict] of scaleDowns) {
      it(`judges a scale-down in which ${what}`, async () => {
        const scalingDown = async (set, cluster) => {
          ['own-a', 'own-b'].forEach((one) => launch(one));
          editSpec({ replicas: 2 });
          annotate('own-a', { [oldAnnotation]: 'true' });
          before();
          await scaleDownAlone(cluster, set, { older: 'own-a', younger: 'own-b' });
          after();
          expect(await set.chosenToGo('own-a', 'own-b')).to.eql(['own-a']);
        };
        expect(await withSet(scalingDown, { controller: '1h' })).to.match(verdict);
      });
    }

    const approver = {
      apiVersion: 'config.openshift.io/v1',
      kind: 'ClusterOperator',
      metadata: { name: 'machine-approver' },
    };
    const joins: [string, () => unknown, RegExp][] = [
      ['nothing else happens', nothing, /^failed/],
      ['its Machine is deleted', () => remove('own-a'), /^broken: Machine own-a was deleted/],
      ['the set is resized', () => editSpec({ replicas: 0 }), /^broken: .*manager them\) changed spec.replicas/],
      [
        'nobody approves certificates',
        () => target.apply('ADDED', approver),
        /^broken: .*machine-approver is available/,
      ],
    ];
    for (const [what, meanwhile, verdict] of joins) {
      it(`judges an instance that does not join while ${what}`, async () => {
        const joining = async (set) => {
          launch('own-a', { addresses: [{}] });
          await set.group.views.machines.sync();
          const waiting = set.readyNode();
          meanwhile();
          await waiting;
        };
        expect(await withSet(joining)).to.match(verdict);
      });
    }
  });

  describe('a stranded Machine on a UPI cluster', () => {
    const installed = '2024-01-01T00:00:00Z';
    const judgeOneMade = (creationTimestamp: string) => {
      const status = { history: [{ state: 'Completed', completionTime: installed }] };
      const metadata = { name: 'version', creationTimestamp: installed };
      target.apply('ADDED', { apiVersion: 'config.openshift.io/v1', kind: 'ClusterVersion', metadata, status });
      edit(target, 'set', ({ metadata }) => (metadata.creationTimestamp = creationTimestamp), owning('oc', 'spec'));
      const stranded = machine('set-d', { errorMessage: 'no subnet IDs were found' });
      stranded.metadata.ownerReferences = [{ kind: 'MachineSet', name: 'set' }];
      target.apply('ADDED', stranded);
      return verdictOf(async ({ settings, ...context }) => {
        const upi = await awsUpiCluster().meet({ ...context, settings: { ...settings, aws: { installation: 'upi' } } });
        expect(await upi.strandedMachines()).to.eql([]);
      });
    };

    it('fails if its set came with the installation', async () =>
      expect(await judgeOneMade(installed)).to.match(/^failed/));

    it('is broken if someone made its set later', async () =>
      expect(await judgeOneMade('2024-02-01T00:00:00Z')).to.match(/^broken: .*manager oc\) made MachineSet set/));
  });
});
