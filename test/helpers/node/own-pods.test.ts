import { expect } from 'chai';
import { eventually, given, NotApplicable, ownNamespace, permitted, pods, step, toDo } from '../../../core/index.ts';
import { disruptionBudget, steadyNodes } from '../../../helpers/node/index.ts';
import { runLabel } from '../../../core/cluster/change/undo-step.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { MockApi } from '../../support/mock-api.ts';
import { ready, worker } from '../../support/node-objects.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

describe('given', () => {
  it('gives the value, and makes a failure within it broken, down to the innermost step', () =>
    inScope({}, async ({ findings }) => {
      expect(await given('Count', () => 2)).to.equal(2);
      const look = () => expect(1, 'pods').to.equal(2);
      const error = await rejection(given('Two run', () => step('Look', () => eventually(look, { within: 1 }))));
      expect(statusOf(error)).to.equal('broken');
      expect(error.message).to.include('"Two run"').and.include('pods: expected 1 to equal 2');
      const [first, second] = findings.steps;
      expect([first.status, second.status, second.steps[0].status]).to.deep.equal(['passed', 'broken', 'broken']);
    }));

  it('lets a skip through', () =>
    inScope({}, async () => {
      const skip = new NotApplicable('Not here.');
      expect(await rejection(given('Look', () => Promise.reject(skip)))).to.equal(skip);
    }));
});

describe("needs for a check's own pods, on a mock server", () => {
  let mock: MockApi;
  beforeEach(async () => (mock = await MockApi.start()));
  afterEach(() => mock.stop());

  const meeting = (need, work: (met: any, scope: any) => any = (met) => met) =>
    inScope({ deadlines: { controller: '100ms' } }, async (scope) => {
      const cluster = clusterAt(mock.url, scope);
      return work(await need.meet({ cluster, settings: scope.settings, costs() {} }), scope);
    });
  const lapses = async ({ premises }) =>
    (await Promise.all([...premises.values()].map((look) => look()))).filter(Boolean);
  const add = (...objects: object[]) => objects.forEach((object) => mock.apply('ADDED', object));

  describe('steadyNodes', () => {
    const tainted = (name: string, key: string, effect = 'NoSchedule') => worker(name, { taints: [{ key, effect }] });

    it('passes over nodes that are unwell, leaving, Windows or NoExecute, and takes a shunned one last', async () => {
      add(
        { ...worker('down'), status: ready('False') },
        worker('cordoned', { unschedulable: true }),
        worker('windows', {}, { 'kubernetes.io/os': 'windows' }),
        tainted('leaving', 'ToBeDeletedByClusterAutoscaler'),
        tainted('short', 'node.kubernetes.io/memory-pressure'),
        tainted('edge', 'edge', 'NoExecute'),
        tainted('idle', 'DeletionCandidateOfClusterAutoscaler', 'PreferNoSchedule'),
        tainted('infra', 'infra'),
        worker('plain'),
      );
      const met = JSON.parse(JSON.stringify(await meeting(steadyNodes({ open: 2, tainted: 1 }))));
      const tolerations = [{ key: 'infra', effect: 'NoSchedule' }];
      expect(met).to.deep.include({ open: ['plain', 'idle'], tainted: ['infra'], tolerations });
      const { nodeSelectorTerms } = met.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
      expect(nodeSelectorTerms.map((term) => term.matchFields[0].values)).to.eql([['plain'], ['idle'], ['infra']]);
    });

    it('skips a cluster that has too few, and is broken where too few are well', async () => {
      add(worker('a'), worker('b', { unschedulable: true }));
      const few = await rejection(meeting(steadyNodes({ tainted: 1 })));
      const sick = await rejection(meeting(steadyNodes({ open: 2 })));
      expect([statusOf(few), statusOf(sick)]).to.deep.equal(['skipped', 'broken']);
      expect(few.message).to.include('1 Linux node with a NoSchedule taint');
      expect(sick.message).to.include('b is cordoned');
      expect(() => steadyNodes({ open: 0 })).to.throw('at least one open node');
    });

    it('makes it a premise that they stay as they are', async () => {
      add(worker('a'));
      const changes: [string, object, string][] = [
        ['MODIFIED', tainted('a', 'team'), 'are team:NoSchedule'],
        ['MODIFIED', { ...worker('a'), status: ready('Unknown') }, 'not Ready'],
        ['MODIFIED', { ...worker('a'), status: { ...ready(), nodeInfo: { bootID: 'new' } } }, 'rebooted'],
        ['DELETED', worker('a'), 'removed'],
      ];
      await meeting(steadyNodes(), async (_met, scope) => {
        expect(await lapses(scope)).to.deep.equal([]);
        for (const [type, node, said] of changes) {
          mock.apply(type, node);
          expect((await lapses(scope)).join()).to.include(said);
        }
      });
    });
  });

  describe('disruptionBudget', () => {
    const namespace = 'reverify-abcdef12';
    const budgetIn = (apiVersion: string) => ({ apiVersion, kind: 'PodDisruptionBudget', metadata: { name: 'other' } });
    const stored = () => mock.all.find(({ metadata }) => metadata.name === 'budget');
    const ocAnswering = (stderr: string, sent: any[] = []) =>
      Object.assign((options) => async () => (sent.push(options.input), { stderr, exitCode: stderr ? 1 : 0 }), {
        namespace: async () => namespace,
      });
    beforeEach(() =>
      add(budgetIn('policy/v1beta1'), {
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { name: 'default', namespace },
      }),
    );

    it("evicts in the server's version, and takes only a budget's answer for a refusal", () =>
      meeting(disruptionBudget(), async (budget) => {
        const sent = [];
        const answer = (stderr: string) => budget.evict(ocAnswering(stderr, sent), 'web');
        const busy = 'Error from server (TooManyRequests): ';
        expect(await answer('')).to.equal('evicted');
        expect(sent[0].apiVersion).to.equal('policy/v1beta1');
        expect(await answer(`${busy}Cannot evict pod as it would violate the pod's disruption budget.`)).to.equal(
          'refused',
        );
        for (const other of [`${busy}admission webhook "virt" denied the request`, `${busy}please try again later`]) {
          const error = await rejection(answer(other));
          expect([statusOf(error), error.message.includes(other)]).to.deep.equal(['broken', true]);
        }
      }));

    it('counts only a status of this generation, and makes its terms a premise', () =>
      meeting(disruptionBudget(), async (budget, scope) => {
        await budget.create({ app: 'web' }, { minAvailable: 1 });
        const report = (observedGeneration: number) =>
          mock.apply('MODIFIED', {
            ...stored(),
            metadata: { ...stored().metadata, generation: 1 },
            status: { observedGeneration, currentHealthy: 0 },
          });
        report(0);
        expect((await rejection(budget.reaches({ currentHealthy: 0 }))).message).to.include('has not seen it');
        report(1);
        await budget.reaches({ currentHealthy: 0 });
        expect(statusOf(await rejection(budget.reaches({ currentHealthy: 1 })))).to.equal('broken');

        expect(await lapses(scope)).to.deep.equal([]);
        mock.apply('MODIFIED', { ...stored(), spec: { ...stored().spec, minAvailable: 2 } });
        expect((await lapses(scope)).join()).to.include('Someone else');
      }));

    it('is broken where admission adds to the budget', () => {
      const spec = { selector: { matchLabels: {} }, minAvailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' };
      mock.intercept = ({ method, url }, response) =>
        method === 'POST' &&
        url.includes('poddisruptionbudgets') &&
        !!response.writeHead(201).end(JSON.stringify({ metadata: { labels: { [runLabel]: 'abcdef12' } }, spec }));
      return meeting(disruptionBudget(), async (budget) => {
        expect((await rejection(budget.create({}, { minAvailable: 1 }))).message).to.include('AlwaysAllow');
      });
    });
  });

  it('asks no more of pods in the own namespace than the restricted SCC of that release allows', async () => {
    add({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: 'reverify-abcdef12' } });
    for (const [release, level] of [
      ['4.10', 'baseline'],
      ['4.11', 'restricted'],
    ]) {
      await inScope({}, (scope) => ownNamespace(clusterAt(mock.url, scope, { release }), 'restricted'));
      const made = mock.all.filter(({ kind }) => kind !== 'ServiceAccount');
      const { labels } = made.find(({ kind }) => kind === 'Namespace').metadata;
      expect(labels['pod-security.kubernetes.io/enforce'], release).to.equal(level);
      made.forEach((object) => mock.apply('DELETED', object));
    }
  });

  it('permitted lists what is missing, the namespace included', async () => {
    mock.answers['/apis/authorization.k8s.io/v1/selfsubjectaccessreviews'] = { status: { allowed: false } };
    const { message } = await rejection(meeting(permitted(toDo(['patch'], pods))));
    expect(message).to.include('patch pods').and.include('create namespaces');
  });
});
