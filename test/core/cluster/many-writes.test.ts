import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { namedPerKind } from '../../../core/cluster/change/batches.ts';
import { writesAtOnce } from '../../../core/cluster/change/lanes.ts';
import { describeLeftovers } from '../../../core/cluster/change/leftovers.ts';
import { undo } from '../../../core/cluster/change/undo.ts';
import type { Cluster } from '../../../core/cluster/cluster.ts';
import { configMaps, defineKind, namespaces, nodes } from '../../../core/cluster/kinds.ts';
import { targetOf } from '../../../core/cluster/oc/api-request.ts';
import { GuardedWrite } from '../../../core/cluster/oc/guarded-write.ts';
import { Relay } from '../../../core/cluster/oc/relay.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const n = { name: 'n' };
const node = { apiVersion: 'v1', kind: 'Node', metadata: n, spec: {} };
const configMap = (name: string, labels?: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'shop', name, ...(labels && { labels: { ...labels } }) },
});
const services = defineKind('v1', 'Service');
const range = (length: number) => Array.from({ length }, (_, index) => index);
const nothingLeft = { errors: [], conflicts: [] };

describe('many writes', () => {
  let mock: MockApi;
  beforeEach(async () => void (mock = await MockApi.start([node, configMap('taken')])));
  afterEach(() => mock.stop());

  const on = <T>(work: (cluster: Cluster) => Promise<T>, settings = {}) =>
    inScope(settings, (scope) => work(clusterAt(mock.url, scope)));
  /** Another check of the same run. */
  const as = <T>(check: string, work: () => Promise<T>) => inScope({}, (scope) => ((scope.writer = { check }), work()));
  const names = () => mock.all.map(({ metadata }) => metadata.name).filter((name) => name !== 'reverify-ledger');
  const stored = (name: string) => mock.all.find(({ metadata }) => metadata.name === name);
  const ledgerText = (): string => stored('reverify-ledger').data['ledger.json'];
  const restore = (settings = {}) =>
    on(async (cluster) => {
      const seen = await cluster.ledger.read();
      if (seen) await cluster.ledger.takeOver(seen);
      const report = await undo(cluster);
      await cluster.ledger.release();
      return report;
    }, settings);
  const create = (cluster: Cluster, name: string) => cluster.change.create(configMaps, configMap(name));
  const createMany = (cluster: Cluster, count: number, stem = 'c') =>
    Promise.all(range(count).map((index) => create(cluster, `${stem}${index}`)));
  const viaOc = (cluster: Cluster, method: string, path: string, content: object) => {
    const url = `/api/v1/namespaces/shop/${path}`;
    const request = { method, url, headers: {}, body: Buffer.from(JSON.stringify(content)) };
    return new GuardedWrite(cluster, new Relay(cluster.api), request, targetOf(request)).answer();
  };

  const ways: Record<string, (cluster: Cluster, index: number) => Promise<unknown>> = {
    'in a namespace': (cluster, index) => create(cluster, `c${index}`),
    'of two kinds in turn': (cluster, index) =>
      index % 2
        ? cluster.change.create(services, { metadata: { namespace: 'shop', name: `s${index}` } })
        : create(cluster, `c${index}`),
    'that are namespaces': (cluster, index) => cluster.change.create(namespaces, { metadata: { name: `n${index}` } }),
    'through oc': (cluster, index) => viaOc(cluster, 'POST', 'configmaps', configMap(`c${index}`)),
  };
  for (const [way, make] of Object.entries(ways)) {
    it(`stores no more of the ledger for the last of many objects ${way} than for an early one`, async () => {
      const sizes: number[] = [];
      await on(async (cluster) => {
        for (const index of range(3 * namedPerKind)) {
          await make(cluster, index);
          sizes.push(JSON.stringify(JSON.parse(ledgerText()).steps).length);
        }
      });
      expect(names()).to.have.length(2 + 3 * namedPerKind);
      expect(sizes.at(-1)).to.equal(sizes[2 * namedPerKind + 1]);
      expect([await restore(), names()]).to.deep.equal([nothingLeft, ['n', 'taken']]);
    });
  }

  it('shares connections and writes of the ledger among objects that are made at once, and their deletions', async () => {
    const ledgerWrites = () => mock.requests.splice(0).filter((request) => request.startsWith('PUT')).length;
    const connections = new Set();
    mock.intercept = ({ socket }) => void connections.add(socket);
    await on(async (cluster) => {
      await createMany(cluster, 220);
      expect(ledgerWrites()).to.be.at.most(220 / 4);
      expect(connections.size).to.be.at.most(writesAtOnce + 1);
      expect(await undo(cluster)).to.deep.equal(nothingLeft);
      expect(ledgerWrites()).to.be.at.most(namedPerKind + 15);
    });
    expect(names()).to.deep.equal(['n', 'taken']);
  });

  it("asks for oc's creations once what the server serves, and once each whose namespace it is", () =>
    on(async (cluster) => {
      const asked = (path: string) => mock.requests.filter((request) => request === `GET ${path}`).length;
      for (const name of ['a', 'b']) await viaOc(cluster, 'POST', 'configmaps', configMap(name));
      await cluster.change.create(namespaces, { metadata: { name: 'shop' } });
      const held = { ...configMap(''), metadata: { namespace: 'shop', name: 'held', finalizers: ['example.com/f'] } };
      await viaOc(cluster, 'POST', 'configmaps', held);
      expect([asked('/api/v1'), asked('/api/v1/namespaces/shop')]).to.deep.equal([1, 1]);
    }));

  it('leaves nothing, wherever a run with batches dies', async () => {
    const property = fc.asyncProperty(fc.integer({ min: 15, max: 100 }), async (dieAt) => {
      let writes = 0;
      mock.intercept = ({ method }, response) =>
        (writes += Number(method !== 'GET')) > dieAt && !!response.writeHead(400).end('dead');
      await on(async (cluster) => {
        await createMany(cluster, namedPerKind + 5);
        await cluster.change.label(nodes, n, 'a', 'b');
        for (const name of ['x', 'y', 'z']) await create(cluster, name);
        await undo(cluster);
      }).catch((error) => expect(error.message).to.include('dead'));
      mock.intercept = undefined;
      expect([await restore(), names(), stored('n').metadata.labels?.a]).to.eql([
        nothingLeft,
        ['n', 'taken'],
        undefined,
      ]);
    });
    await fc.assert(property, { seed: 3, numRuns: 10 });
  });

  it("cleans up each check's batch alone, and adopts nothing into one", () =>
    on(async (cluster) => {
      const count = namedPerKind + 3;
      const [[copied]] = await Promise.all(
        ['a', 'b'].map((check) => as(check, () => createMany(cluster, count, check).then((all) => all.slice(-1)))),
      );
      expect((await rejection(as('a', () => create(cluster, 'taken')))).message).to.include('exists already');
      await as('c', () => cluster.change.create(configMaps, configMap('copy', copied.metadata.labels)));
      await undo(cluster, 'a');
      expect(names()).to.have.members(['n', 'taken', 'copy', ...range(count).map((index) => `b${index}`)]);
    }));

  it('undoes what came after a batch before it, and what came before it after', () =>
    on(async (cluster) => {
      await createMany(cluster, namedPerKind + 1);
      await cluster.change.label(nodes, n, 'a', 'b');
      await create(cluster, 'late');
      mock.requests.length = 0;
      await undo(cluster);
      const written = mock.requests.flatMap((request) => /^(?:DELETE|PATCH) .*\/(\w+)/.exec(request)?.[1] ?? []);
      expect(written.slice(0, 4)).to.deep.equal(['late', 'n', `c${namedPerKind}`, `c${namedPerKind - 1}`]);
    }));

  it('keeps an object in its batch when oc replaces it, and lets no edit take it out', () =>
    on(async (cluster) => {
      await createMany(cluster, namedPerKind + 1);
      const last = configMap(`c${namedPerKind}`);
      expect((await viaOc(cluster, 'PUT', `configmaps/${last.metadata.name}`, last)).status).to.equal(200);
      const unlabelling = cluster.change.label(configMaps, last.metadata, 'reverify.io/batch', null);
      expect((await rejection(unlabelling)).message).to.include('reverify.io/batch may not be changed');
      expect([await undo(cluster), names()]).to.deep.equal([nothingLeft, ['n', 'taken']]);
    }));

  it("knows a namespace of a batch as the check's own, and no other check's", () =>
    on(async (cluster) => {
      await Promise.all(range(namedPerKind + 1).map((index) => ways['that are namespaces'](cluster, index)));
      const secret = (name: string) =>
        cluster.change.create(defineKind('v1', 'Secret'), { metadata: { namespace: `n${namedPerKind}`, name } });
      await secret('ours');
      await as('other', () => secret('theirs'));
      const steps = cluster.ledger.steps.filter(({ subject }) => subject.kind === 'Secret');
      expect(steps.map(({ subject }) => subject.name)).to.deep.equal(['theirs']);
    }));

  it('holds back the steps beneath a batch that does not go, and gives its command', () =>
    on(
      async (cluster) => {
        await createMany(cluster, namedPerKind + 2);
        const held = stored(`c${namedPerKind}`);
        mock.apply('MODIFIED', {
          ...held,
          metadata: { ...held.metadata, deletionTimestamp: 'now', finalizers: ['f'] },
        });
        expect((await undo(cluster)).errors.join()).to.include(
          '1 left, such as ConfigMap shop/c20, held by the finalizer f',
        );
        expect(names()).to.have.length(2 + namedPerKind + 1);
        expect(describeLeftovers(cluster)).to.match(
          /oc delete configmaps -l '?reverify.io\/run=abcdef12,reverify.io\/batch=21'? -n shop/,
        );
      },
      { deadlines: { deletion: '50ms' } },
    ));

  it('neither adds to a batch nor deletes more of one once the ledger is lost', () =>
    on(async (cluster) => {
      await createMany(cluster, namedPerKind + 50);
      mock.intercept = ({ method }) => {
        if (method === 'DELETE' && stored('reverify-ledger')) mock.apply('DELETED', stored('reverify-ledger'));
        return false;
      };
      expect((await undo(cluster)).errors.join()).to.include('writes nothing more');
      expect((await rejection(create(cluster, 'late'))).message).to.include('writes nothing more');
      // Those that were sent together with the first.
      expect(names()).to.have.length(2 + namedPerKind + 50 - 20);
    }));

  describe('in the stored ledger', () => {
    it('raise the format only while there is a batch', () =>
      on(async (cluster) => {
        const format = () => JSON.parse(ledgerText()).formatVersion;
        await createMany(cluster, namedPerKind);
        const formats = [format()];
        await create(cluster, 'one-more');
        formats.push(format());
        await undo(cluster);
        expect([...formats, format()]).to.deep.equal([1, 2, 1]);
      }));

    it("are undone from format 2, and only where they have the run's label and the batch's", async () => {
      const data = { 'ledger.json': readFileSync(new URL('fixtures/ledger-v2.json', import.meta.url), 'utf8') };
      mock.apply('ADDED', { ...configMap(''), metadata: { namespace: 'kube-system', name: 'reverify-ledger' }, data });
      const marks = { ours: ['0a1b2c3d', '21'], 'other-run': ['ffffffff', '21'], 'other-batch': ['0a1b2c3d', '22'] };
      for (const [name, [run, batch]] of Object.entries(marks))
        mock.apply('ADDED', configMap(name, { 'reverify.io/run': run, 'reverify.io/batch': batch }));
      // As an aggregated API may.
      mock.intercept = (request) => void (request.url = request.url.replace(/labelSelector=[^&]*/, ''));
      expect([await restore(), names()]).to.deep.equal([nothingLeft, ['n', 'taken', 'other-run', 'other-batch']]);
    });

    it('are refused before the write when it is full, each alone, and cleanup still has room', async () => {
      const large = 'x'.repeat(300 * 1024);
      await on(async (cluster) => {
        const set = (key: string, value: string) => cluster.change.set(nodes, n, ['spec', key], value);
        for (const key of ['a', 'b', 'c']) await set(key, large);
        const [refusal] = await Promise.all([rejection(set('d', large)), set('e', 'small')]);
        expect(refusal.message).to.match(
          /^Cannot change Node n: the ledger has no room for its undo, which needs 301 KiB where 90\d of 960 KiB are taken/,
        );
      });
      expect(Object.keys(stored('n').spec)).to.deep.equal(['a', 'b', 'c', 'e']);
      expect([await restore(), stored('n').spec]).to.deep.equal([nothingLeft, {}]);
    });

    it('may use its reserve for what is learnt only after the write', async () => {
      mock.normalise = (object) => ({
        ...object,
        spec: object.spec.b ? { ...object.spec, b: 'y'.repeat(30_000) } : object.spec,
      });
      mock.intercept = (request, response) => request.url.includes('dryRun') && !!response.writeHead(400).end();
      await on(async (cluster) => {
        await cluster.change.set(nodes, n, ['spec', 'a'], 'x'.repeat(955 * 1024));
        await cluster.change.set(nodes, n, ['spec', 'b'], 'grows');
      });
      expect(ledgerText().length).to.be.within(960 * 1024, 1024 * 1024);
      expect([await restore(), stored('n').spec]).to.deep.equal([nothingLeft, {}]);
    });
  });
});
