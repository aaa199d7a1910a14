import { expect } from 'chai';
import { describeLeftovers } from '../../../core/cluster/change/leftovers.ts';
import { findStrays } from '../../../core/cluster/change/strays.ts';
import { undo } from '../../../core/cluster/change/undo.ts';
import { configMaps, defineKind } from '../../../core/cluster/kinds.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const [secrets, widgets] = [defineKind('v1', 'Secret'), defineKind('example.com/v1', 'Widget')];
const name = { namespace: 'shop', name: 'theirs' };
const password = 'their-former-password';
const present = [
  { apiVersion: 'v1', kind: 'Secret', metadata: name, data: { key: btoa(password) } },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: name, data: { key: password } },
  { apiVersion: 'example.com/v1', kind: 'Widget', metadata: name, spec: { size: 1 } },
];
const nothingLeft = { errors: [], conflicts: [] };

describe('undoing', () => {
  let mock: MockApi;
  beforeEach(async () => void (mock = await MockApi.start(present)));
  afterEach(() => mock.stop());

  const on = <T>(work: (cluster: any, scope: any) => Promise<T>) =>
    inScope({}, (scope) => work(clusterAt(mock.url, scope), scope));
  const stored = (kind: string, named = 'theirs') =>
    mock.all.find((one) => one.kind === kind && one.metadata.name.startsWith(named));
  const restore = (options = {}) =>
    on(async (cluster) => {
      await cluster.ledger.takeOver(await cluster.ledger.read());
      return undo(cluster, undefined, options).finally(() => cluster.ledger.release());
    });
  const editLedger = (change: (step: any) => unknown) => {
    const ledger = stored('ConfigMap', 'reverify-ledger');
    const content = JSON.parse(ledger.data['ledger.json']);
    content.steps.forEach(change);
    mock.apply('MODIFIED', { ...ledger, data: { 'ledger.json': JSON.stringify(content) } });
  };

  describe("an edit of someone's Secret", () => {
    beforeEach(() => on((cluster) => cluster.change.set(secrets, name, ['data', 'key'], btoa('ours'))));

    it('keeps the former value in a Secret, and nowhere else', async () => {
      expect(JSON.stringify(stored('ConfigMap', 'reverify-ledger')))
        .to.not.include(btoa(password))
        .and.not.include(btoa('ours'));
      expect(stored('Secret', 'reverify-undo').metadata.namespace).to.equal('kube-system');
      expect(await restore()).to.deep.equal(nothingLeft);
      expect([stored('Secret').data.key, mock.all.length]).to.deep.equal([btoa(password), present.length]);
    });

    it('is found by that Secret when the ledger is lost', async () => {
      mock.apply('DELETED', stored('ConfigMap', 'reverify-ledger'));
      await on(async (cluster) => {
        const { strays } = await findStrays(cluster);
        await cluster.ledger.acquire();
        await cluster.ledger.adopt(strays[0].runId, [{ ...strays[0].step, id: 1 }]);
        expect(await undo(cluster)).to.deep.equal(nothingLeft);
      });
      expect([stored('Secret').data.key, stored('Secret', 'reverify-undo')]).to.deep.equal([btoa(password), undefined]);
    });

    it('cannot be pointed at another object, nor at another Secret, by a forged ledger', async () => {
      const other = mock.apply('ADDED', {
        ...present[0],
        metadata: { ...name, name: 'mine' },
        data: { key: btoa('ours') },
      });
      mock.apply('ADDED', { ...present[0], metadata: { namespace: 'kube-system', name: 'kubeadmin' } });
      for (const forge of [
        (step) => Object.assign(step, { uid: other.metadata.uid, subject: { ...step.subject, name: 'mine' } }),
        (step) => Object.assign(step, { keptIn: 'kubeadmin' }),
      ]) {
        editLedger(forge);
        expect((await restore()).errors.join())
          .to.include('does not hold the former values')
          .and.not.include(btoa(password));
      }
      await restore({ dropRefused: true });
      expect([stored('Secret', 'mine').data.key, !!stored('Secret', 'kubeadmin')]).to.deep.equal([btoa('ours'), true]);
    });
  });

  it("shows someone's former text in no command and no message", () =>
    on(async (cluster, scope) => {
      await cluster.change.set(configMaps, name, ['data', 'key'], 'ours');
      const advice = describeLeftovers(cluster);
      mock.apply('MODIFIED', { ...stored('ConfigMap'), data: { key: 'their-new-password' } });
      const { conflicts } = await undo(cluster);
      expect(conflicts).to.have.length(1);
      expect(JSON.stringify([advice, conflicts, scope.findings]))
        .to.include('step 1 of the ledger')
        .and.not.include('password');
    }));

  it('says when repeating will not help, undoes what does not depend on that step, and can drop it', async () => {
    await on(async ({ change }) => {
      for (const made of ['unrelated', 'named']) await change.create(configMaps, { metadata: { ...name, name: made } });
      await change.set(configMaps, name, ['data', 'key'], 'ours');
      await change.set(widgets, name, ['spec', 'uses'], 'named');
    });
    mock.intercept = ({ method, url }, response) =>
      method === 'PATCH' &&
      url.includes('widgets') &&
      !!response.writeHead(422).end('{"message":"it may not be unset"}');
    const { errors } = await restore();
    expect(errors.join()).to.match(/spec.uses .* repeating it will not help.*it may not be unset.*--drop-refused/s);
    const state = () => [
      stored('ConfigMap').data.key,
      !!stored('ConfigMap', 'unrelated'),
      !!stored('ConfigMap', 'named'),
    ];
    expect(state()).to.deep.equal([password, false, true]);

    expect((await restore({ dropRefused: true })).conflicts.join()).to.include('is dropped, and its change stays');
    expect([...state(), stored('ConfigMap', 'reverify-ledger')]).to.deep.equal([password, false, false, undefined]);
  });

  it('takes a member out of a group for an old ledger, and puts none in for a forged one', async () => {
    const group = { apiVersion: 'user.openshift.io/v1', kind: 'Group', plural: 'groups', name: 'theirs' };
    const { metadata } = mock.apply('ADDED', { ...group, metadata: { name: group.name }, users: ['a', 'b'] });
    for (const [before, after, errors] of [
      [['a', 'b', 'forger'], ['a', 'b'], 1],
      [['a'], ['a'], 0],
    ]) {
      const steps = [
        { id: 1, action: 'revert', subject: group, uid: metadata.uid, path: ['users'], before, written: [['a', 'b']] },
      ];
      const data = { 'ledger.json': JSON.stringify({ formatVersion: 1, runId: 'abcdef12', steps }) };
      mock.apply('ADDED', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace: 'kube-system', name: 'reverify-ledger' },
        data,
      });
      expect([(await restore()).errors.length, stored('Group').users]).to.deep.equal([errors, after]);
    }
  });

  it("deletes an operator's objects before the namespace that it may run in, with the spec's finalizers off", () =>
    on(async (cluster) => {
      await cluster.change.create(defineKind('v1', 'Namespace'), { metadata: { name: 'own' } });
      await cluster.change.create(widgets, {
        metadata: { namespace: 'own', name: 'inner', finalizers: ['example.com/hold'] },
      });
      await cluster.change.create(widgets, { metadata: { name: 'outer' } });
      // As a server does, it keeps an object for as long as that has a finalizer.
      mock.intercept = ({ method, url }, response) => {
        if (method === 'PATCH') response.on('finish', () => mock.apply('DELETED', stored('Widget', 'inner')));
        return method === 'DELETE' && url.endsWith('/inner') && !!response.end('{}');
      };
      expect(await undo(cluster)).to.deep.equal(nothingLeft);
      const deleted = mock.requests.filter((line) => line.startsWith('DELETE')).map((line) => line.split('/').at(-1));
      expect(deleted).to.deep.equal(['outer', 'inner', 'own']);
    }));

  it('names a creation that is stored without the label', () =>
    on(async (cluster) => {
      await cluster.ledger.acquire();
      const stripped = JSON.stringify({ ...present[2], metadata: { ...name, name: 'new' } });
      mock.intercept = ({ method }, response) => method === 'POST' && !!response.writeHead(201).end(stripped);
      await cluster.change.create(widgets, { metadata: { ...name, name: 'new' } });
      expect(cluster.ledger.leftBehind.join()).to.include("Widget shop/new was stored without the run's label");
    }));

  it('takes a latency profile back one step at a time', () =>
    on(async (cluster) => {
      const nodeConfig = {
        apiVersion: 'config.openshift.io/v1',
        kind: 'Node',
        metadata: { name: 'cluster' },
        spec: {},
      };
      mock.apply('ADDED', nodeConfig);
      for (const profile of ['Medium', 'Low'])
        await cluster.change.set(
          defineKind(nodeConfig.apiVersion, 'Node'),
          nodeConfig.metadata,
          ['spec', 'workerLatencyProfile'],
          profile,
        );
      const profiles = [];
      mock.normalise = (object) => (profiles.push(object.spec.workerLatencyProfile), object);
      expect([await undo(cluster), profiles]).to.deep.equal([nothingLeft, ['Medium', undefined]]);
    }));

  it('finds an object whose version is no longer served', async () => {
    await on((cluster) => cluster.change.set(widgets, name, ['spec', 'size'], 2));
    editLedger((step) => (step.subject.apiVersion = 'example.com/v1beta1'));
    mock.answers['/apis/example.com'] = { versions: [{ groupVersion: 'example.com/v1' }] };
    expect([await restore(), stored('Widget').spec.size]).to.deep.equal([nothingLeft, 1]);
  });

  describe('a kind', () => {
    const policy = { apiVersion: 'example.com/v1', kind: 'Policy', metadata: name };

    it('gets its plural from discovery', () =>
      on(async (cluster) => {
        mock.apply('ADDED', policy);
        const policies = defineKind(policy.apiVersion, policy.kind);
        expect((await cluster.find(policies, name)).kind).to.equal('Policy');
        expect(await cluster.find(policies, { ...name, name: 'none' })).to.equal(undefined);
        await cluster.change.label(policies, name, 'a', 'b');
        expect(stored('Policy').metadata.labels).to.deep.equal({ a: 'b' });
      }));

    it('that is not served does not make its objects look gone', async () => {
      for (const kind of [defineKind('example.com/v2', 'Widget'), defineKind('example.com/v1', 'Wigdet')]) {
        const { message } = await rejection(on((cluster) => cluster.find(kind, name)));
        expect(message).to.equal(`This cluster does not serve ${kind.kind} in ${kind.apiVersion}.`);
      }
    });
  });
});
