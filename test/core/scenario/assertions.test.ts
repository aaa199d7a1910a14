import { PassThrough } from 'node:stream';
import { mock } from 'node:test';
import {
  consistently,
  eventually,
  expect,
  Inconclusive,
  NotApplicable,
  now,
  premise,
  step,
  onEach,
} from '../../../core/index.ts';
import { attempt } from '../../../core/run/attempt.ts';
import { keepSecret, redactAll } from '../../../core/scenario/redact.ts';
import { settingsSchema } from '../../../core/settings/schema.ts';
import { suspendedMsSince } from '../../../core/scenario/clock.ts';
import { ConsoleProgress } from '../../../reports/console-progress.ts';

const quiet = new ConsoleProgress(new PassThrough().resume());
const tryOut = (body: () => unknown, settings = {}) =>
  attempt(async () => void (await body()), settingsSchema().parse(settings), quiet, new AbortController().signal);

describe("chai's expect in a check", () => {
  const recorded = async (body: () => unknown) =>
    (await tryOut(body)).comparisons.map((comparison) => Object.values(comparison).slice(0, 4).join(' | '));

  it('records subject, expected and actual once, also when it holds', async () => {
    const claims = () => {
      expect(3, 'replicas').to.equal(3);
      expect([0, 2], 'cpus').to.deep.equal([0, 2]);
      expect([1], 'list').to.have.lengthOf(1);
      expect(2, 'count').to.be.below(3);
      expect('abc', 'text').to.not.include('x');
      expect({ a: 1, b: 2 }, 'conf').to.include({ a: 1 });
      expect(undefined).to.equal(4);
    };
    expect(await recorded(claims)).to.deep.equal([
      'replicas | 3 | 3 | true',
      'cpus | [0,2] | [0,2] | true',
      'list | to have a length of 1 | 1 | true',
      'count | to be below 3 | 2 | true',
      `text | to not include 'x' | "abc" | true`,
      "conf | to have property 'a' of 1 | 1 | true",
      'the assertion | 4 | absent | false',
    ]);
  });

  it('keeps a long value readable, and does not split a secret', async () => {
    const secret = 'Zq9'.repeat(30);
    keepSecret(secret);
    const { reason, comparisons } = redactAll(await tryOut(() => expect(`${'x '.repeat(985)}${secret}`).to.equal('')));
    expect(reason.length).to.be.below(2100);
    expect(reason + comparisons[0].actual).to.not.include('Zq9');
  });
});

describe('premises', () => {
  const failing = () => step('outer', () => step('inner', () => expect(1, 'it').to.equal(2)));

  it('let a failure stand while they hold, or once released', async () => {
    const outcome = await tryOut(() => {
      premise('all is well', () => undefined);
      premise('it is held', () => 'It is not.').release();
      return failing();
    });
    expect(outcome).to.include({ status: 'failed', reason: 'it: expected 1 to equal 2' });
  });

  it('make a failure broken when one has gone, and name it', async () => {
    const { status, reason, steps } = await tryOut(() => (premise('our label is on', () => 'Bob took it.'), failing()));
    expect([status, steps[0].status, steps[0].steps[0].status]).to.deep.equal(['broken', 'broken', 'broken']);
    expect(reason).to.match(
      /^The check assumes that our label is on\. Bob took it\.\n.*\n {2}it: expected 1 to equal 2$/,
    );
  });

  it('do so too when one cannot be looked at in time', async () => {
    for (const look of [() => Promise.reject(new Error('No access.')), () => new Promise<never>(() => {})]) {
      const outcome = await tryOut(() => (premise('p', look), failing()), { deadlines: { apiOutage: '20ms' } });
      expect([outcome.status, /could not be confirmed: No a/.test(outcome.reason)]).to.deep.equal(['broken', true]);
    }
  });

  it('do not touch a pass', async () => {
    expect((await tryOut(() => premise('p', () => 'Gone.'))).status).to.equal('passed');
  });
});

describe('eventually and consistently', () => {
  afterEach(() => {
    mock.restoreAll();
    // So that the next test's jump is measured from the true time.
    suspendedMsSince(0);
  });

  it('pass on the try that holds, and report that one alone', async () => {
    let tries = 0;
    const outcome = await tryOut(() =>
      eventually(() => step('s', () => expect(++tries).to.equal(3)), { within: '1m' }),
    );
    expect([outcome.status, outcome.steps.map(({ comparisons }) => comparisons.map(({ actual }) => actual))]).to.eql([
      'passed',
      [['3']],
    ]);
  });

  it('forget every failure of an earlier try', async () => {
    let tries = 0;
    const onBoth = () => (tries++, onEach([{ name: 'a' }, { name: 'b' }], () => expect(tries).to.equal(2)));
    expect((await tryOut(() => eventually(onBoth))).status).to.equal('passed');
  });

  it('end as the last try did, saying what it saw', async () => {
    const endOf = async (look: () => unknown) => {
      const { status, reason } = await tryOut(() => eventually(look), { deadlines: { controller: '50ms' } });
      return `${status}: ${reason}`;
    };
    expect(await endOf(() => expect(1).to.equal(2))).to.match(
      /^failed: It did not hold within 50ms \(deadlines.controller\).*\n {2}expected 1 to equal 2$/,
    );
    expect(await endOf(() => Promise.reject(new Inconclusive('No pod.')))).to.match(/^broken: .*\n {2}No pod\.$/);
    expect(await endOf(() => Promise.reject(new NotApplicable('Not here.')))).to.equal('skipped: Not here.');
  });

  it('watch for the whole time, and fail at the first lapse', async () => {
    const startMs = now();
    expect((await tryOut(() => consistently(() => expect(1).to.equal(1), { during: 300 }))).status).to.equal('passed');
    expect(now() - startMs).to.be.at.least(300);
    let tries = 0;
    const { status } = await tryOut(() => consistently(() => expect(++tries).to.be.below(2), { during: '1h' }));
    expect([status, tries]).to.deep.equal(['failed', 2]);
  });

  it('refuse a deadline that is none', async () => {
    const reasonFor = async (within) => (await tryOut(() => eventually(() => 1, { within }))).reason;
    expect(await reasonFor('controler')).to.include('Did you mean controller?');
    expect(await reasonFor('5')).to.include('has no unit');
  });

  it('do not mind a clock that is set back, and say nothing across a sleep', async () => {
    const wallClock = Date.now;
    let offsetMs = 0;
    // Once only: of several mocks of one method, one stays in place for the later tests.
    mock.method(Date, 'now', () => wallClock() + offsetMs);
    const statusAcross = async (stepMs: number) => {
      const look = () => (offsetMs = stepMs);
      const { status, durationMs } = (await tryOut(() => step('s', () => consistently(look, { during: 250 }))))
        .steps[0];
      expect(durationMs).to.be.within(250, 30_000);
      return status;
    };
    expect([await statusAcross(-60_000), await statusAcross(60_000)]).to.deep.equal(['passed', 'broken']);
  });

  it('do not blame the product for what they see after a sleep', async () => {
    const wallClock = Date.now;
    let sleptMs = 0;
    mock.method(Date, 'now', () => wallClock() + sleptMs);
    const look = () => ((sleptMs += 60_000), expect(1).to.equal(2));
    for (const repeat of [() => consistently(look, { during: '1h' }), () => eventually(look, { within: 20 })]) {
      const { status, reason } = await tryOut(repeat);
      expect(`${status}: ${reason}`).to.match(/^broken: reverify was suspended/);
    }
  });
});
