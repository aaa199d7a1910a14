import { hostname } from 'node:os';
import { expect } from 'chai';
import { nodeToDisturb } from '../../../helpers/node/index.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { MockApi } from '../../support/mock-api.ts';
import { bare, podOn, ready, worker } from '../../support/node-objects.ts';
import { clusterAt, inScope } from '../../support/scope.ts';

const tainted = (name: string, effect: string, key = 'dedicated') => worker(name, { taints: [{ key, effect }] });
const infra = (name: string) => worker(name, {}, { 'node-role.kubernetes.io/infra': '' });
const spot = (name: string) => worker(name, {}, { 'machine.openshift.io/interruptible-instance': '' });
const budget = (status: object) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { namespace: 'shop', name: 'db' },
  spec: { selector: { matchLabels: { app: 'db' } } },
  status: { disruptionsAllowed: 0, currentHealthy: 1, expectedPods: 2, ...status },
});
const held = (name: string, desiredHealthy: number, status = {}) => [
  worker(name),
  budget({ desiredHealthy }),
  podOn(name, 'db-0', { metadata: { labels: { app: 'db' } }, status }),
];

describe('choosing the node to disturb', () => {
  let mock: MockApi;
  afterEach(() => mock.stop());

  /** What the plan would say, or the status and reason. */
  async function choose(objects: object[], refused: string[] = [], choice = {}) {
    mock = await MockApi.start([budget({}), ...objects]);
    mock.intercept = ({ method, url }, response) =>
      method === 'PATCH' &&
      refused.some((name) => url.includes(`/nodes/${name}?`)) &&
      !!response.writeHead(403).end(JSON.stringify({ message: 'admission webhook "sre" denied the request: managed' }));
    return inScope({}, async (scope) => {
      let said = '';
      await nodeToDisturb(clusterAt(mock.url, scope), { explains: (sentence) => (said = sentence), ...choice });
      return said;
    }).catch((error) => `${statusOf(error)}: ${error.message}`);
  }

  const lesser: [object[], string][] = [
    [[infra('a')], 'has the role infra'],
    [[tainted('a', 'NoSchedule')], 'has the taint dedicated:NoSchedule'],
    [held('a', 1), 'has pod shop/db-0, which a budget holds at present'],
    [[spot('a')], 'is a spot instance'],
  ];
  for (const [objects, drawback] of lesser) {
    it(`prefers a plain worker to one that ${drawback}`, async () =>
      expect(await choose([...objects, worker('b')]))
        .to.match(/^Node b is chosen since it is only a worker/)
        .and.include(`Passed over: a (${drawback}`));
    it('but takes that one if it must, and says so', async () =>
      expect(await choose([...objects, worker('b', { unschedulable: true })]))
        .to.include(`Node a is chosen for want of a better worker, although it ${drawback}`)
        .and.include('b (is cordoned)'));
  }

  it('weighs role, taint and budget above all else', async () =>
    expect(await choose([infra('a'), tainted('b', 'NoSchedule'), ...held('c', 1), spot('d')])).to.match(/^Node d /));

  const unsafe: [object[], string][] = [
    [[tainted('a', 'NoExecute')], 'has the taint dedicated:NoExecute'],
    [[tainted('a', 'NoSchedule', 'ToBeDeletedByClusterAutoscaler')], 'is being removed by the autoscaler'],
    [held('a', 2), 'cannot be drained. Pod shop/db-0 cannot be evicted'],
    [[worker('a'), podOn('a', 'lone', bare)], 'has pod shop/lone, which no controller would replace'],
  ];
  for (const [objects, obstacle] of unsafe) {
    it(`never takes one that ${obstacle}`, async () =>
      expect(await choose(objects)).to.include(`broken: No worker can be disturbed now.\n  a: ${obstacle}`));
  }

  it('does not mind a bare pod that has ended, or an unready one that its budget can spare', async () => {
    const ended = podOn('a', 'lone', { ...bare, status: { phase: 'Succeeded' } });
    expect(await choose([...held('a', 1, ready('False')), ended, worker('b')])).to.match(/^Node a is chosen since/);
  });

  it('does not drain the node that it runs on', async () => {
    const { env } = process;
    process.env = { ...env, KUBERNETES_SERVICE_HOST: '127.0.0.1' };
    const said = await choose([worker('a'), podOn('a', hostname()), worker('b')]).finally(() => (process.env = env));
    expect(said).to.include('a (runs reverify itself)');
  });

  it('passes over a node whose edit a webhook refuses, and changes nothing', async () => {
    expect(await choose([worker('a'), worker('b')], ['a'])).to.match(/^Node b .* a \(.*"sre" denied/);
    expect(mock.all.filter(({ kind }) => kind === 'Node').map(({ metadata }) => metadata.labels)).to.deep.equal([
      worker('a').metadata.labels,
      worker('b').metadata.labels,
    ]);
  });
  it('skips where every edit is refused', async () =>
    expect(await choose([worker('a')], ['a'])).to.match(/^skipped: No worker may be edited[^]*"sre" denied/));
  it('is broken where the one that could be edited is sick', async () =>
    expect(await choose([worker('a'), worker('b', { unschedulable: true })], ['a'])).to.match(/^broken: /));
  it('does not ask for a check that edits no node', async () =>
    expect(await choose([worker('a')], ['a'], { edit: null })).to.match(/^Node a /));

  it("makes the node's staying a premise", async () => {
    mock = await MockApi.start([budget({}), worker('a')]);
    await inScope({}, async (scope) => {
      await nodeToDisturb(clusterAt(mock.url, scope));
      const look = scope.premises.get('node a stays in the cluster');
      expect(await look()).to.equal(undefined);
      mock.apply('MODIFIED', tainted('a', 'NoSchedule', 'ToBeDeletedByClusterAutoscaler'));
      expect(await look()).to.equal('It is being removed by the autoscaler.');
      mock.apply('DELETED', worker('a'));
      expect(await look()).to.equal('It was deleted by someone else.');
    });
  });
});
