import { expect } from 'chai';
import fc from 'fast-check';
import { leavingNoTrace, runOn, useLab } from '../support/cli.ts';
import { startFront, type Meddling } from '../support/front.ts';
import { startRun } from '../support/running.ts';

const id = 'BZ-1779348';
const quickToNotice = { REVERIFY_DEADLINES_REQUEST: '3s', REVERIFY_DEADLINES_WATCH_SILENCE: '1s' };

/** Troubles about a quarter of the client's requests, in an order fixed by the seed, and notes which it has made. */
function rough(seed: number, made: Set<string>): Meddling {
  const dice = fc.sample(fc.noBias(fc.nat(3)), { seed, numRuns: 5000 });
  let watches = 0;
  const turns = { watch: 0, write: 0, read: 0 };
  const answer = (response, code: number, headers = {}) => (
    response.writeHead(code, headers).end('{"message":"staged"}'),
    'handled' as const
  );
  const troubles: Record<string, Record<string, Meddling>> = {
    watch: {
      silence: (_request, response) => (response.writeHead(200).flushHeaders(), 'handled'),
      410: (_request, response) => answer(response, 410),
      cut: (_request, response) => void setTimeout(() => response.destroy(), 50),
    },
    write: { 'lost answer': () => 'lose', 'write refused': (_request, response) => answer(response, 500) },
    read: {
      429: (_request, response) => answer(response, 429, { 'Retry-After': '1' }),
      503: (_request, response) => answer(response, 503),
      reset: (request) => (request.socket.destroy(), 'handled'),
      ...Object.fromEntries(
        ['500', '502', '504'].map((code) => [code, (_request, response) => answer(response, Number(code))]),
      ),
      'no answer': () => 'handled',
    },
  };
  return (request, response) => {
    // oc has no retries of its own, so trouble there is rightly `broken`.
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
  describe(`a rough API, where ${id} is rightly ${status}`, function () {
    this.timeout(300_000);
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

describe('an API server that is away for a while', function () {
  this.timeout(300_000);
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
