import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { configMaps } from '../../../core/cluster/kinds.ts';
import { done, pending, waitFor } from '../../../core/cluster/observe/wait.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const thing = (state: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'n', name: 'thing' },
  data: { state },
});
const name = { namespace: 'n', name: 'thing' };
const isWatch = (request) => request.url.includes('watch=true');

describe('observing through a rough API', () => {
  let mock: MockApi;
  beforeEach(async () => void (mock = await MockApi.start([thing('new')])));
  afterEach(() => mock.stop());

  /** Waits for the thing to be ready, and meanwhile lets the test make trouble. */
  function waitThrough(trouble: () => unknown, deadlines = {}, terms: () => object = () => ({})) {
    return inScope({ deadlines: { controller: '5s', ...deadlines } }, async (scope, lines) => {
      const view = await clusterAt(mock.url, scope).view(configMaps, name);
      const until = () =>
        view.get(name).data.state === 'ready'
          ? done(lines)
          : pending(`it is ${view.get(name).data.state}`, Number(view.get(name).data.state) || 0);
      const waiting = waitFor({
        who: 'the thing',
        to: 'get ready',
        deadline: 'controller',
        blame: 'product',
        over: [view],
        until,
        ...terms(),
      });
      return (await Promise.all([waiting, trouble()]))[0];
    });
  }
  const becomeReady = () => void mock.apply('MODIFIED', thing('ready'));
  const watches = () => mock.requests.filter((request) => request.includes('watch=true')).length;
  function goAway() {
    mock.intercept = (request) => (request.socket.destroy(), true);
    mock.dropConnections();
  }
  async function outage(forMs: number) {
    goAway();
    await delay(forMs);
    mock.intercept = undefined;
  }

  it('costs one list and one watch when nothing goes wrong', async () => {
    expect(await waitThrough(() => delay(100).then(becomeReady))).to.deep.equal(['it is new']);
    expect(mock.requests).to.have.length(2);
  });

  it('resumes after a dropped connection without listing again', async () => {
    await waitThrough(() => delay(50).then(() => (mock.dropConnections(), becomeReady())));
    expect(mock.requests.length - watches()).to.equal(1);
  });

  for (const [how, answer] of Object.entries({
    'as a status': (response) => response.writeHead(410).end('{}'),
    'as an event': (response) => response.end('{"type":"ERROR","object":{"code":410}}\n'),
  })) {
    it(`lists again after a 410 ${how}`, async () => {
      mock.intercept = (request, response) => isWatch(request) && (becomeReady(), answer(response), true);
      await waitThrough(() => undefined);
      expect(mock.requests.length - watches()).to.equal(2);
    });
  }

  it('opens a silent watch again', async () => {
    mock.intercept = (request, response) => isWatch(request) && watches() === 1 && (response.flushHeaders(), true);
    const startMs = Date.now();
    await waitThrough(becomeReady, { watchSilence: '100ms', controller: '15s' });
    expect(Date.now() - startMs).to.be.below(10_000);
  });

  it('looks afresh before it calls a deadline missed', async () => {
    mock.intercept = (request, response) => isWatch(request) && (response.flushHeaders(), true);
    expect(await waitThrough(becomeReady, { controller: '100ms' })).to.deep.equal(['it is new']);
  });

  it('backs off from watches that close at once', async () => {
    mock.intercept = (request, response) => isWatch(request) && (response.end(), true);
    await rejection(waitThrough(() => undefined, { controller: '1s' }));
    expect(watches()).to.be.within(2, 7);
  });

  it('says what was awaited, for how long and what it saw, and blames whom it was told to', async () => {
    const missed = await rejection(waitThrough(() => mock.apply('MODIFIED', thing('stuck')), { controller: '300ms' }));
    expect(missed.message).to.match(
      /^The thing did not get ready within 300ms \(deadlines.controller\)\.\n {2}it is stuck; unchanged for .*\n {2}After .*: it is new$/,
    );
    expect(statusOf(missed)).to.equal('failed');
    expect(
      statusOf(
        await rejection(
          waitThrough(
            () => undefined,
            { controller: '50ms' },
            () => ({ blame: 'cluster' }),
          ),
        ),
      ),
    ).to.equal('broken');
  });

  it('names the cause of a stall long before the deadline', async () => {
    const explain = () => (becomeReady(), ['A budget blocks it.']);
    expect(
      await waitThrough(
        () => undefined,
        { stall: '50ms' },
        () => ({ explain }),
      ),
    ).to.include('it is new. A budget blocks it.');
  });

  it('starts the deadline again at each milestone', async () => {
    const progress = async () => {
      for (const state of ['1', '2', '3', 'ready']) await delay(400).then(() => mock.apply('MODIFIED', thing(state)));
    };
    expect(await waitThrough(progress, { controller: '1s' })).to.include('it is 3');
  });

  it('does not count an outage against the deadline', async () => {
    await waitThrough(
      () =>
        outage(1500)
          .then(() => delay(100))
          .then(becomeReady),
      { controller: '1s' },
    );
    expect(watches()).to.be.within(2, 9);
  });

  it('calls a timed measurement broken when the API was away during it', async () => {
    const missed = await rejection(
      waitThrough(
        () => outage(300),
        { controller: '1s' },
        () => ({ timedFromMs: Date.now() }),
      ),
    );
    expect([statusOf(missed), missed.message]).to.satisfy(
      ([status, message]) => status === 'broken' && message.includes('The API was away'),
    );
  });

  it('gives up on an API that stays away', async () => {
    const error = await rejection(waitThrough(goAway, { apiOutage: '300ms' }));
    expect([statusOf(error), error.message]).to.satisfy(
      ([status, message]) => status === 'broken' && message.includes(`Cannot reach ${mock.url}`),
    );
  });

  it("keeps other teams' lines out of a shared operator's log", async () => {
    mock.apply('ADDED', {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'hive', name: 'p', labels: { a: 'b' } },
    });
    mock.intercept = (request, response) =>
      request.url.includes('/log?') && (response.end('x ours/c\ny theirs/c\n'), true);
    const attachments = await inScope({}, async (scope) => {
      clusterAt(mock.url, scope).reliesOn({ namespace: 'hive', labels: 'a=b', about: 'ours/c' });
      for (const gather of scope.evidence.values()) await gather('');
      return scope.findings.attachments;
    });
    expect(attachments.map(({ content }) => content)).to.deep.equal(['x ours/c']);
  });

  describe('a single request', () => {
    const fetchThing = (deadlines = {}) =>
      inScope({ deadlines }, (scope) => clusterAt(mock.url, scope).get(configMaps, name));

    it('waits as long as a 429 asks', async () => {
      mock.intercept = (_request, response) =>
        mock.requests.length === 1 && (response.writeHead(429, { 'Retry-After': '1' }).end(), true);
      const startMs = Date.now();
      await fetchThing();
      expect(Date.now() - startMs).to.be.at.least(990);
    });

    it('gets through 5xx, and through an answer that never comes or never ends', async () => {
      const troubles = [
        (r) => r.writeHead(500).end('x'),
        (r) => r.writeHead(503).end('<html>'),
        () => undefined,
        (r) => r.write('{"half'),
      ];
      mock.intercept = (_request, response) => troubles.length > 0 && (troubles.shift()(response), true);
      expect((await fetchThing({ request: '500ms' })).data).to.deep.equal({ state: 'new' });
      expect(mock.requests).to.have.length(5);
    });

    it('outlasts a 500 that follows longer trouble, and gives up on one that lasts', async () => {
      const troubles = [...Array(4).fill(503), 500];
      mock.intercept = (_request, response) =>
        troubles.length > 0 && (response.writeHead(troubles.shift()).end(), true);
      expect((await fetchThing({ request: '500ms' })).data).to.deep.equal({ state: 'new' });

      mock.intercept = (_request, response) => (response.writeHead(500).end(), true);
      expect((await rejection(fetchThing({ request: '500ms' }))).message).to.include('was refused (500)');
    });

    it('outlasts the 403 of a server that is coming back from a long outage', async () => {
      const troubles = [...Array(5).fill(503), 403];
      await inScope({}, async (scope) => {
        const cluster = clusterAt(mock.url, scope);
        await cluster.get(configMaps, name);
        mock.intercept = (_request, response) =>
          troubles.length > 0 && (response.writeHead(troubles.shift()).end(), true);
        expect((await cluster.get(configMaps, name)).data).to.deep.equal({ state: 'new' });
      });
    });

    it('is not repeated when it is forbidden', async () => {
      mock.intercept = (_request, response) => (response.writeHead(403).end('{"message":"no"}'), true);
      expect((await rejection(fetchThing())).message).to.include('was refused (403): no');
      expect(mock.requests).to.have.length(1);
    });
  });
});
