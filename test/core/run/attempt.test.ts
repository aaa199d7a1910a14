import { PassThrough } from 'node:stream';
import { mock } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { attach, expectFields, Inconclusive, NotApplicable, onEach, Regression, step } from '../../../core/index.ts';
import { attempt } from '../../../core/run/attempt.ts';
import { keepSecret, redact } from '../../../core/scenario/redact.ts';
import { settingsSchema } from '../../../core/settings/schema.ts';
import { ConsoleProgress } from '../../../reports/console-progress.ts';

const quiet = new ConsoleProgress(new PassThrough());
const tryOut = (body: () => Promise<any>, settings = {}) =>
  attempt(body, settingsSchema().parse(settings), quiet, new AbortController().signal);
const raise = (error: Error) => () => Promise.reject(error);

describe("a check's outcome", () => {
  it('tells a regression from a sick cluster from a check that does not apply', async () => {
    const errors = [new Regression('r'), new Inconclusive('i'), new NotApplicable('n'), new TypeError('t')];
    const outcomes = await Promise.all(errors.map((error) => tryOut(raise(error))));
    expect(outcomes.map(({ status }) => status)).to.deep.equal(['failed', 'broken', 'skipped', 'broken']);
  });

  it('keeps expected and actual of a chai assertion', async () => {
    const outcome = await tryOut(() => step('s', () => expect(1).to.equal(2)));
    expect(outcome).to.deep.include({ status: 'failed', stoppedIn: ['s'], comparisons: [] });
    expect(outcome.at).to.match(/^test\/core\/run\/attempt.test.ts:\d+$/);
    expect(outcome.steps[0].comparisons).to.deep.equal([
      { subject: 's', expected: '2', actual: '1', holds: false, at: outcome.at },
    ]);
  });

  it('names the node, the field, expected and actual, and prefers that to trouble elsewhere', async () => {
    const body = (node) =>
      node.name === 'n1'
        ? delay(5).then(raise(new Inconclusive('no pod')))
        : step('s', () => delay(10).then(() => expectFields('conf', {}, { cpus: '0,2' })));
    const outcome = await tryOut(() => onEach([{ name: 'n1' }, { name: 'n2' }], body));
    expect(outcome).to.deep.include({
      status: 'failed',
      reason: 'On n2: conf cpus: expected "0,2", actual absent',
      stoppedIn: ['On n2', 's'],
    });
  });

  it('is not a pass when there was nothing to look at', async () => {
    expect((await tryOut(() => onEach([], () => undefined))).status).to.equal('broken');
  });

  it('is not a pass when an await was forgotten', async () => {
    expect((await tryOut(async () => void step('slow', () => delay(20)))).reason).to.include(
      '"slow" was still running',
    );
    const failsAtOnce = async () => {
      void step('quick', raise(new Regression('r')));
      await delay(5);
    };
    expect((await tryOut(failsAtOnce)).status).to.equal('failed');
  });

  it('visits nodes in bounded parallel', async () => {
    let [now, most] = [0, 0];
    const nodes = Array.from({ length: 12 }, (_, index) => ({ name: `n${index}` }));
    await tryOut(() => onEach(nodes, () => ((most = Math.max(most, ++now)), delay(2).then(() => now--))), {
      parallelNodes: 3,
    });
    expect(most).to.equal(3);
  });

  it('takes in nothing more from a check that timed out', async () => {
    let late: Promise<unknown>;
    const outcome = await tryOut(() => (late = step('slow', () => delay(60).then(() => attach('late', 'x')))), {
      deadlines: { check: '10ms' },
    });
    const next = await tryOut(() => late);
    expect(outcome).to.deep.include({ status: 'broken', stoppedIn: ['slow'] });
    expect(JSON.stringify([outcome, next])).to.not.include('"late"');
  });

  it('cuts an attachment to its limit, and says so', async () => {
    const [{ content }] = (await tryOut(async () => attach('big', `${'x '.repeat(600_000)}end`))).attachments;
    expect(content)
      .to.match(/^\[the first \d+ characters are left out\]/)
      .and.match(/end$/);
    expect(content.length).to.be.below(1024 * 1024 + 100);
  });
});

describe('redaction', () => {
  it('masks known credentials and those of a known shape', () => {
    keepSecret('our-own-credential');
    const secrets = ['our-own-credential', `sha256~${'a'.repeat(43)}`, 'eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJ4In0.c2ln'];
    const text = [
      ...secrets,
      'https://me:hunter22@proxy.test',
      '"password": "hunter22"',
      '-----BEGIN EC PRIVATE KEY-----\nhunter22\n-----END EC PRIVATE KEY-----',
    ].join(' ');
    for (const secret of [...secrets, 'hunter22']) expect(redact(text)).to.not.include(secret);
  });

  it('leaves ordinary text alone', () => {
    const text = 'automountServiceAccountToken: false at https://api.test:6443/x@y, Basic authentication failed';
    expect(redact(text)).to.equal(text);
  });
});

describe('progress', () => {
  function screen(isTTY: boolean) {
    const stream = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY, columns: 60 });
    return { progress: new ConsoleProgress(stream), shown: (): string => stream.read() ?? '' };
  }
  beforeEach(() => mock.timers.enable({ apis: ['setInterval'] }));
  afterEach(() => mock.timers.reset());

  it('is a line on each change in a log, and at least one a minute', () => {
    const { progress, shown } = screen(false);
    using wait = progress.waiting('pool worker');
    wait.update('1 of 3');
    wait.update('2 of 3');
    expect(shown()).to.match(/^ +\[0:00\] Waiting for pool worker: 1 of 3\n.*2 of 3\n$/);
    mock.timers.tick(60_000);
    expect(shown()).to.match(/^.*2 of 3\n$/);
  });

  it('is one line that never wraps on a terminal', function () {
    if (process.env.TERM === 'dumb') this.skip();
    const { progress, shown } = screen(true);
    using wait = progress.waiting('x'.repeat(200));
    wait.update('2 of 3');
    expect(shown())
      .to.have.length(59)
      .and.match(/2 of 3$/);
  });

  it('keeps escape codes from the cluster off the terminal', () => {
    const { progress, shown } = screen(false);
    progress.say('a\x1b[2J\x1b]0;title\x07b\rc');
    expect(shown()).to.equal('ab\ufffdc\n');
  });
});
