import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { decodeLedger } from '../../../core/cluster/change/ledger-format.ts';
import { defineSettle } from '../../../core/cluster/change/settle.ts';
import { describeLeftovers } from '../../../core/cluster/change/leftovers.ts';
import { undo } from '../../../core/cluster/change/undo.ts';
import type { Cluster } from '../../../core/cluster/cluster.ts';
import { configMaps, nodes } from '../../../core/cluster/kinds.ts';
import '../../../helpers/machine-config/index.ts';
import { Inconclusive } from '../../../core/scenario/outcomes.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const theirTaint = { key: 'theirs', effect: 'NoSchedule' };
const node = {
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name: 'n', labels: { a: 'was' } },
  spec: { unschedulable: true, taints: [theirTaint] },
};
const theirs = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name: 'taken' } };
const n = { name: 'n' };
const neverSettles = defineSettle('never', {}, () => Promise.reject(new Inconclusive('It does not settle.')));

describe('changing and undoing', () => {
  let mock: MockApi;
  beforeEach(async () => void (mock = await MockApi.start([node, theirs])));
  afterEach(() => mock.stop());

  const on = <T>(work: (cluster: Cluster) => Promise<T>) => inScope({}, (scope) => work(clusterAt(mock.url, scope)));
  const stored = (name: string) => mock.all.find(({ metadata }) => metadata.name === name);
  const state = () => mock.all.map(({ metadata: { name, labels, uid }, spec }) => ({ name, labels, uid, spec }));
  const edit = (name: string, change: (object: any) => unknown) => {
    const copy = structuredClone(stored(name));
    change(copy);
    mock.apply('MODIFIED', copy);
  };

  /** As `restore` does: a new process takes the ledger over. */
  const restore = () =>
    on(async (cluster) => {
      const seen = await cluster.ledger.read();
      if (seen) await cluster.ledger.takeOver(seen);
      const report = await undo(cluster);
      await cluster.ledger.release();
      return report;
    });

  /** The server carries the request out, and its answer is lost. */
  const loseAnswer = (request, response) => {
    response.end = () => request.socket.destroy();
    return false;
  };

  it('puts everything back after any changes, wherever the run dies and whichever answers are lost', async () => {
    // As real servers do: drop what is empty or false, respell, and add defaults.
    mock.normalise = ({ spec, ...rest }) => {
      const respelt = (_key, value) =>
        value === false || value === '' ? undefined : value === '1024Mi' ? '1Gi' : value;
      const stored = JSON.parse(JSON.stringify(spec), respelt);
      if (stored.nested?.q) stored.nested.defaulted = true;
      return { ...rest, spec: stored };
    };
    const change = fc.oneof(
      fc.tuple(fc.constantFrom('a', 'b'), fc.constantFrom('was', 'x', '', null)).map(
        ([key, value]) =>
          (c: Cluster) =>
            c.change.label(nodes, n, key, value),
      ),
      fc
        .constantFrom(true, false, null)
        .map((value) => (c: Cluster) => c.change.set(nodes, n, ['spec', 'unschedulable'], value)),
      fc
        .constantFrom({ p: 1 }, { q: [2] }, '1024Mi', null)
        .map((value) => (c: Cluster) => c.change.set(nodes, n, ['spec', 'nested'], value)),
      fc.tuple(fc.constantFrom('x', 'y'), fc.constantFrom(1, null)).map(
        ([key, value]) =>
          (c: Cluster) =>
            c.change.set(nodes, n, ['spec', 'absent', 'too', key], value),
      ),
      fc.constantFrom('theirs', 'ours').map(
        (key) => (c: Cluster) =>
          c.change.add(nodes, n, ['spec', 'taints'], {
            key,
            effect: 'NoSchedule',
            ...(key === 'ours' && { value: '' }),
          }),
      ),
      fc
        .constantFrom('new', 'taken')
        .map(
          (name) => (c: Cluster) =>
            c.change.create(configMaps, { metadata: { namespace: 'shop', name } }).catch(() => undefined),
        ),
    );
    const before = state();
    const property = fc.asyncProperty(
      fc.array(change, { maxLength: 6 }),
      fc.nat(30),
      fc.nat(30),
      async (changes, dieAt, loseAt) => {
        let writes = 0;
        mock.intercept = (request, response) => {
          if (writes > dieAt) return (response.writeHead(400).end('dead'), true);
          return request.method !== 'GET' && writes++ === loseAt && loseAnswer(request, response);
        };
        await on(async (cluster) => {
          for (const make of changes) await make(cluster);
          await undo(cluster);
        }).catch((error) => expect(error.message).to.include('dead'));
        mock.intercept = undefined;
        expect(await restore()).to.deep.equal({ errors: [], conflicts: [] });
        expect(state()).to.deep.equal(before);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 200 });
  });

  it('knows its own value as stored, also where a dry run is refused', async () => {
    mock.normalise = (object) => JSON.parse(JSON.stringify(object).replace('1024Mi', '1Gi'));
    mock.intercept = (request, response) => request.url.includes('dryRun') && (response.writeHead(400).end(), true);
    const before = state();
    await on((cluster) => cluster.change.set(nodes, n, ['spec', 'memory'], '1024Mi'));
    expect(stored('n').spec.memory).to.equal('1Gi');
    expect([await restore(), state()]).to.deep.equal([{ errors: [], conflicts: [] }, before]);
  });

  it("keeps someone's item that, as stored, looks like the one that it added", async () => {
    mock.normalise = (object) =>
      JSON.parse(JSON.stringify(object), (_key, value) => (value === '' ? undefined : value));
    for (const item of [
      { ...theirTaint, value: '' },
      { key: 'theirs', value: '' },
    ]) {
      await on((cluster) => cluster.change.add(nodes, n, ['spec', 'taints'], item));
      expect(stored('n').spec.taints).to.have.length(2);
      await restore();
      expect(stored('n').spec.taints).to.deep.equal([theirTaint]);
    }
  });

  it('keeps a map that it made if someone else has put something in it', async () => {
    await on((cluster) => cluster.change.set(nodes, n, ['spec', 'outer', 'inner', 'ours'], 1));
    edit('n', (object) => (object.spec.outer.theirs = 2));
    await restore();
    expect(stored('n').spec.outer).to.deep.equal({ theirs: 2 });
  });

  it('refuses to create what has no name to undo it by', async () => {
    const draft: any = { metadata: { namespace: 'shop', generateName: 'x-' } };
    const { message } = await rejection(on((cluster) => cluster.change.create(configMaps, draft)));
    expect(message).to.include('its undo needs a valid subject.name');
    expect(mock.requests.filter((request) => !request.startsWith('GET'))).to.deep.equal([]);
  });

  it('records the undo before it writes', async () => {
    await on((cluster) => cluster.change.label(nodes, n, 'a', 'ours'));
    const writes = mock.requests
      .filter((request) => !request.startsWith('GET'))
      .map((request) => request.split('?')[0]);
    expect(writes).to.deep.equal([
      'POST /api/v1/namespaces/kube-system/configmaps',
      'PUT /api/v1/namespaces/kube-system/configmaps/reverify-ledger',
      'PATCH /api/v1/nodes/n',
    ]);
  });

  it('reports a value that someone else has since changed, and leaves it', async () => {
    await on((cluster) => cluster.change.label(nodes, n, 'a', 'ours'));
    edit('n', (object) => (object.metadata.labels.a = 'theirs'));
    expect((await restore()).conflicts).to.deep.equal([
      'Someone else changed metadata.labels.a of Node n; it is left at "theirs", and was "was" before the run.',
    ]);
    expect(stored('n').metadata.labels.a).to.equal('theirs');
  });

  it('keeps a list item that someone else added meanwhile', async () => {
    await on((cluster) => cluster.change.add(nodes, n, ['spec', 'taints'], { key: 'ours' }));
    edit('n', (object) => object.spec.taints.push({ key: 'later' }));
    await restore();
    expect(stored('n').spec.taints).to.deep.equal([theirTaint, { key: 'later' }]);
  });

  it('leaves alone an object that was made anew under the same name', async () => {
    await on((cluster) => cluster.change.label(nodes, n, 'a', 'ours'));
    edit('n', (object) => (object.metadata.uid = 'another'));
    await restore();
    expect(stored('n').metadata.labels.a).to.equal('ours');
  });

  it("neither adopts nor deletes what is not the run's", async () => {
    expect((await rejection(on((cluster) => cluster.change.create(configMaps, theirs)))).message).to.include(
      "exists already, and is not this run's",
    );
    await restore();
    expect((await rejection(on((cluster) => cluster.change.delete(configMaps, theirs.metadata)))).message).to.include(
      '--disposable',
    );
    expect(stored('taken')).to.not.equal(undefined);
  });

  it("refuses to put the run's label on someone's object", async () => {
    const attempt = on((cluster) => cluster.change.label(nodes, n, 'reverify.io/run', cluster.runId));
    expect((await rejection(attempt)).message).to.include('may not be changed');
    expect(mock.requests.filter((request) => !request.startsWith('GET'))).to.deep.equal([]);
  });

  it('holds back the steps beneath one that does not settle, and lists their commands', async () => {
    const leftovers = await on(async (cluster) => {
      await cluster.change.create(configMaps, { metadata: { namespace: 'shop', name: 'pool' } });
      await cluster.change.label(nodes, n, 'b', '', { settle: neverSettles({}) });
      expect((await undo(cluster)).errors).to.deep.equal(['It does not settle.']);
      await cluster.ledger.release();
      return describeLeftovers(cluster);
    });
    expect(stored('pool')).to.not.equal(undefined);
    expect(leftovers).to.match(
      /oc label nodes n b-\n[^]*oc delete configmaps -l reverify.io\/run=abcdef12 --field-selector metadata.name=pool -n shop/,
    );
    expect((await rejection(on((cluster) => cluster.ledger.requireFree()))).message).to.include(
      'An earlier run left 2 changes',
    );
  });

  it('writes nothing more once the ledger is lost', async () => {
    await on(async (cluster) => {
      await cluster.change.label(nodes, n, 'a', 'ours');
      await restore();
      expect((await rejection(cluster.change.label(nodes, n, 'b', 'late'))).message).to.include('writes nothing more');
    });
    expect(stored('n').metadata.labels).to.deep.equal({ a: 'was' });
  });

  it('lets one of two runs have the lock, and tells the other who has it', async () => {
    const outcomes = await Promise.allSettled([1, 2].map(() => on((cluster) => cluster.ledger.acquire())));
    const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason.message] : []));
    expect(refusals).to.have.length(1);
    expect(refusals[0]).to.match(/locked by .+ \(pid \d+\) since \d{4}-/);
  });

  describe('a stored ledger', () => {
    const version1 = readFileSync(new URL('fixtures/ledger-v1.json', import.meta.url), 'utf8');
    const ledgerOf = (text: string): any => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace: 'kube-system', name: 'reverify-ledger' },
      data: { 'ledger.json': text },
    });
    const forged = (step: object) =>
      JSON.stringify({
        formatVersion: 1,
        runId: 'abcdef12',
        steps: [{ id: 1, uid: 'uid-2', before: 'abcdef12', written: [null], ...step }],
      });
    const subject = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespace: 'shop', name: 'taken' };

    it('of format 1 is undone', async () => {
      mock.apply('ADDED', ledgerOf(version1));
      mock.apply('ADDED', {
        ...theirs,
        metadata: { namespace: 'shop', name: 'ours', labels: { 'reverify.io/run': '0a1b2c3d' } },
      });
      edit('n', (object) => (object.spec.taints.push({ key: 'ours' }), (object.metadata.labels.a = 'ours')));
      await restore();
      expect(state().map(({ name }) => name)).to.deep.equal(['n', 'taken']);
      expect([stored('n').metadata.labels, stored('n').spec.taints]).to.deep.equal([{ a: 'was' }, [theirTaint]]);
    });

    it('of format 2 is undone, with its edits in lists and the maps that it made', async () => {
      const of = {
        subject: { apiVersion: 'v1', kind: 'Node', plural: 'nodes', name: 'n' },
        uid: stored('n').metadata.uid,
      };
      const steps = [
        { id: 1, ...of, action: 'revert', path: ['spec', 'outer', 'x'], parentsMade: 1, before: null, written: [1, 2] },
        {
          id: 2,
          ...of,
          action: 'rewind',
          edits: [{ path: ['spec', 'list', { name: 'a' }], before: null, written: { name: 'a' }, listMade: true }],
        },
        { id: 3, ...of, action: 'withdraw', path: ['spec', 'words'], item: 'ours' },
        { id: 4, action: 'sweep', subject },
      ];
      const before = stored('n').spec;
      mock.apply('ADDED', ledgerOf(JSON.stringify({ formatVersion: 2, runId: '0a1b2c3d', steps })));
      const labels = { 'reverify.io/run': '0a1b2c3d', 'reverify.io/batch': '4' };
      mock.apply('ADDED', { ...theirs, metadata: { namespace: 'shop', name: 'ours', labels } });
      edit('n', ({ spec }) => Object.assign(spec, { outer: { x: 1 }, list: [{ name: 'a' }], words: ['ours'] }));
      expect(await restore()).to.deep.equal({ errors: [], conflicts: [] });
      expect([state().map(({ name }) => name), stored('n').spec]).to.deep.equal([['n', 'taken'], before]);
    });

    it("cannot make restore delete what lacks the run's label", async () => {
      mock.apply('ADDED', ledgerOf(forged({ action: 'delete', subject })));
      await restore();
      expect(stored('taken')).to.not.equal(undefined);
    });

    const refused = {
      'is not JSON': '{',
      'is of a later format': version1.replace('"formatVersion": 1', '"formatVersion": 4'),
      'would put the run label on something': forged({
        action: 'revert',
        subject,
        path: ['metadata', 'labels', 'reverify.io/run'],
      }),
      'would replace all labels': forged({ action: 'revert', subject, path: ['metadata', 'labels'] }),
      'would leave its path': forged({ action: 'delete', subject: { ...subject, name: '../secrets/x' } }),
      'would write a Secret under another name': forged({
        action: 'revert',
        subject: { ...subject, plural: 'secrets' },
        path: ['data', 'x'],
      }),
    };
    for (const [what, text] of Object.entries(refused)) {
      it(`is refused when it ${what}`, () =>
        expect(() => decodeLedger(ledgerOf(text))).to.throw(Inconclusive, /is not used, and is left as it is/));
    }

    it('on a hub covers only its own kind and namespace', () => {
      const ledger = ledgerOf(forged({ action: 'delete', subject }));
      expect(decodeLedger(ledger, { kind: configMaps, namespace: 'shop' }).steps).to.have.length(1);
      expect(() => decodeLedger(ledger, { kind: configMaps, namespace: 'ours' })).to.throw(/only configmaps in ours/);
    });
  });
});
