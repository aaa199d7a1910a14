import { expect } from 'chai';
import fc from 'fast-check';
import { leavingNoTrace, runOn, useLab } from '../../support/cli.ts';
import { startFront, type Meddling } from '../../support/front.ts';
import { ownSpec, startRun } from '../../support/running.ts';

const id = 'BZ-1779348';
const quickToNotice = { REVERIFY_DEADLINES_REQUEST: '3s', REVERIFY_DEADLINES_WATCH_SILENCE: '1s' };

function refusing(code: number, headers = {}): Meddling {
  return (_request, response) => (response.writeHead(code, headers).end('{"message":"staged"}'), 'handled');
}

/** Troubles about a quarter of the client's requests, in an order fixed by the seed, and notes which it has made. */
function rough(seed: number, made: Set<string>): Meddling {
  const dice = fc.sample(fc.noBias(fc.nat(3)), { seed, numRuns: 5000 });
  let watches = 0;
  const turns = { watch: 0, write: 0, read: 0 };
  const troubles: Record<string, Record<string, Meddling>> = {
    watch: {
      silence: (_request, response) => (response.writeHead(200).flushHeaders(), 'handled'),
      410: refusing(410),
      cut: (_request, response) => void setTimeout(() => response.destroy(), 50),
    },
    write: { 'lost answer': () => 'lose', 'write refused': refusing(500) },
    read: {
      429: refusing(429, { 'Retry-After': '1' }),
      503: refusing(503),
      reset: (request) => (request.socket.destroy(), 'handled'),
      ...Object.fromEntries(['500', '502', '504'].map((code) => [code, refusing(Number(code))])),
      'no answer': () => 'handled',
    },
  };
  return (request, response) => {
    // oc makes too few requests for dice. It has a test of its own below.
    if (request.headers['user-agent'] !== 'reverify') return undefined;
    const sort = request.url.includes('watch=true') ? 'watch' : request.method === 'GET' ? 'read' : 'write';
    // Watches are few, so every other one is troubled.
    if (sort === 'watch' ? watches++ % 2 === 1 : dice.pop() !== 0) return undefined;
    const choices = Object.entries(troubles[sort]);
    const [name, trouble] = choices[turns[sort]++ % choices.length];
    made.add(name);
    return trouble(request, response);
  };
}

for (const [faults, status, exitCode] of [
  [[], 'passed', 0],
  [[id], 'failed', 1],
] as const) {
  describe(`a rough API, where ${id} is rightly ${status}`, () => {
    const lab = useLab({ faults: [...faults], workers: 2 });

    it('does not change the verdict or leave anything', async () => {
      const made = new Set<string>();
      using front = await startFront(lab.kubeconfig, rough(exitCode + 1, made));
      const run = await leavingNoTrace(lab, () =>
        runOn(lab, ['--kubeconfig', front.kubeconfig, '--bug', id, '--bug', 'BZ-1840881'], quickToNotice),
      );
      expect([run.exitCode, run.check(id).status, run.check('BZ-1840881').status], run.output).to.deep.equal([
        exitCode,
        status,
        'passed',
      ]);
      expect([...made]).to.include.members([
        'silence',
        '410',
        'cut',
        'lost answer',
        'write refused',
        '429',
        '503',
        'reset',
        'no answer',
      ]);
    });
  });
}

describe('a rough API under oc debug', () => {
  const lab = useLab({ workers: 2 });
  const [node, create, log] = [/^GET .*\/nodes\//, /^POST .*\/pods/, /^GET .*\/log\?/];

  /** Each trouble, in turn, meets oc's next request of its sort. Returns the run, and the troubles that were not used. */
  async function runThrough(troubles: [RegExp, Meddling][], args: string[], env = {}) {
    const left = [...troubles];
    using front = await startFront(lab.kubeconfig, (request, response) =>
      request.headers['user-agent'] !== 'reverify' && left[0]?.[0].test(`${request.method} ${request.url}`)
        ? left.shift()[1](request, response)
        : undefined,
    );
    const run = await leavingNoTrace(lab, () =>
      runOn(lab, ['--kubeconfig', front.kubeconfig, ...args], { ...quickToNotice, ...env }),
    );
    return { ...run, left };
  }

  it('does not change the verdict, and is told in the report', async () => {
    const cut: Meddling = (_request, response) => (response.write('begin', () => response.destroy()), 'handled');
    const run = await runThrough(
      [
        [log, () => 'handled'],
        [node, refusing(429)],
        [node, refusing(504)],
        [create, () => 'lose'],
        [create, refusing(503)],
        [log, refusing(500)],
        [log, cut],
      ],
      ['--bug', id],
    );
    expect([run.exitCode, run.left], run.output).to.deep.equal([0, []]);
    expect(JSON.stringify(run.check(id))).to.match(/again, after API trouble: Error from server \(ServiceUnavailable/);
  });

  it('is broken at once by a refusal that will not pass', async () => {
    const run = await runThrough([[create, refusing(403)]], ['--bug', id]);
    expect(run.check(id).status, run.output).to.equal('broken');
    expect(run.check(id).reason).to.include('Forbidden');
  });

  const runningOnce = () =>
    ownSpec(`
      import { bug, check, nodes } from 'reverify';
      import { ClusterNode, nodeAccess } from 'reverify/node';
      bug('TEAM-1', { title: 'Once', component: 'Examples' }, () => {
        check('runs', { needs: { access: nodeAccess() } }, async ({ cluster }) => {
          await new ClusterNode(cluster, (await cluster.list(nodes))[0].metadata.name).run('true');
        });
      });`);

  it('gives up on a silent oc at the deadline of the command', async () => {
    const run = await runThrough([[log, () => 'handled']], runningOnce(), { REVERIFY_DEADLINES_NODE_COMMAND: '3s' });
    expect(run.check('TEAM-1').status, run.output).to.equal('broken');
    expect(run.check('TEAM-1').reason).to.include('did not finish within 3s (deadlines.nodeCommand)');
  });

  it('never repeats a command that may do harm twice', async () => {
    const run = await runThrough([[log, refusing(503)]], runningOnce());
    expect(run.check('TEAM-1').status, run.output).to.equal('broken');
    expect(run.check('TEAM-1').reason).to.include('ServiceUnavailable');
  });
});

describe('an API server that is away for a while', () => {
  const lab = useLab({ faults: ['BZ-1812354'] });

  /** Runs, and takes the API away when the run prints the cue. */
  async function withOutage(args: string[], cue: RegExp, forMs: number, env = {}) {
    let backAtMs = 0;
    using front = await startFront(lab.kubeconfig, (request) =>
      Date.now() < backAtMs ? (request.socket.destroy(), 'handled') : undefined,
    );
    const run = startRun(lab, ['--kubeconfig', front.kubeconfig, ...args], env);
    await run.printed(cue);
    backAtMs = Date.now() + forMs;
    front.dropConnections();
    const ended = await run.ended;
    return {
      ...ended,
      triesWhileAway: front.requests.filter(({ atMs }) => atMs > backAtMs - forMs && atMs < backAtMs).length,
    };
  }

  it('does not count against a rollout, as when a single node reboots, and is not hammered', async () => {
    const run = await leavingNoTrace(lab, () =>
      withOutage(['--bug', id], /is rebooting/, 20_000, { REVERIFY_DEADLINES_NODE_UPDATE: '15s' }),
    );
    expect(run.exitCode, run.output).to.equal(0);
    expect(run.triesWhileAway).to.be.within(3, 36);
  });

  it('makes a timed measurement broken, even on a cluster that has the bug', async () => {
    const run = await leavingNoTrace(lab, () => withOutage(['--bug', 'BZ-1812354'], /Waiting for .* refresh/, 2000));
    expect([run.exitCode, run.check('BZ-1812354').status], run.output).to.deep.equal([3, 'broken']);
  });
});
