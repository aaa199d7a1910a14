import { PassThrough } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { assert } from 'chai';
import fc from 'fast-check';
import { consistently, eventually, expect, expectEqual, given, Inconclusive } from '../../../core/index.ts';
import { NotApplicable, pending, premise, step, waitFor } from '../../../core/index.ts';
import { attempt } from '../../../core/run/attempt.ts';
import { commandResults } from '../../../core/scenario/chai-plugin.ts';
import { recordCommand } from '../../../core/scenario/findings.ts';
import { here } from '../../../core/scenario/scope.ts';
import { settingsSchema } from '../../../core/settings/schema.ts';
import { ConsoleProgress } from '../../../reports/console-progress.ts';

const quiet = new ConsoleProgress(new PassThrough().resume());
const settings = settingsSchema().parse({ deadlines: { controller: '10ms' } });
const tryOut = (body: () => unknown) => attempt(async () => body(), settings, quiet, new AbortController().signal);

const holds = () => expect(1).to.equal(1);
const fails = () => expect(1).to.equal(2);
const refused = () => here().scope.refuse(new NotApplicable('Refused.'));
const caught = async (work: () => unknown) => {
  try {
    await work();
  } catch {
    // As a careless spec would.
  }
};
const result = { stdout: 'default', stderr: '', exitCode: 0 };
commandResults.add(result);
const never = { who: 'it', to: 'fly', blame: 'product', over: [], until: () => pending('no') } as const;

describe("a check's status", () => {
  const cases: [string, () => unknown, RegExp][] = [
    ['a caught assertion', () => caught(fails), /^failed: expected 1 to equal 2/],
    ['a caught expectEqual', () => caught(() => expectEqual('a', 1, 2)), /^failed/],
    ["a caught one in chai's other style", () => caught(() => assert.equal(1, 2)), /^failed/],
    ['a caught expect.fail', () => caught(() => expect.fail('no')), /^failed: no/],
    ['a caught wait', () => caught(() => waitFor({ ...never, over: [], deadline: 10 })), /^failed: It did not fly/],
    ['a caught repetition', () => caught(() => eventually(fails)), /^failed: It did not hold/],
    ['an assertion caught within a repetition', () => eventually(() => caught(fails)), /^failed/],
    ['a caught refusal', () => caught(refused).then(holds), /^skipped: Refused/],
    ['a failure, and then a refusal', () => step('s', fails).finally(refused), /^failed: expected 1/],
    ['a failure, and then an error', () => step('s', fails).finally(() => JSON.parse('')), /^failed: expected 1/],
    [
      'a caught failure whose premise has gone',
      () => (premise('p', () => 'Gone.'), caught(fails)),
      /^broken: The check assumes/,
    ],
    ['a failure caught within a given', () => given('g', () => caught(fails)), /^broken: The check rests on "g"/],
    ['a failure after a caught given', () => caught(() => given('g', fails)).then(fails), /^broken: The check rests/],
    [
      'an open repetition',
      () => void (holds(), caught(() => consistently(holds, { during: '1h' }))),
      /^broken: .*consistently.*still running/,
    ],
    [
      'an open wait',
      () => void caught(() => waitFor({ ...never, over: [], deadline: '1h' })),
      /^broken: .*the wait for it to fly was/,
    ],
    ['a step that returns false', () => step('s', () => false), /^broken: The step "s" returned false/],
    [
      'one after an assertion',
      () => (holds(), step('s', () => false).then(() => undefined)),
      /^broken: The step "s" returned false/,
    ],
    [
      'an empty answer of a command',
      () => eventually(() => (recordCommand('ran', 'oc get'), '')),
      /^broken: .*returned ''/s,
    ],
    ['a command that did not fail', () => eventually(() => recordCommand('ran', 'oc get')), /^passed/],
    ['a false that is asserted on', async () => expect(await step('s', () => false)).to.equal(false), /^passed/],
    ...[false, null, undefined, 0, ''].map((value): [string, () => unknown, RegExp] => [
      `a repetition that gets ${JSON.stringify(value)}`,
      () => eventually(() => value),
      /^broken: .*Is an expect missing/s,
    ]),
    [
      'false after an assertion',
      () => consistently(() => (holds(), false), { during: 10 }),
      /^broken: .*returned false/s,
    ],
    ['an expect with no matcher', () => void expect(false), /^broken: An expect.* no matcher/],
    [
      'a matcher that is not called',
      () => step('s', () => void expect(1).to.equal),
      /^broken: An expect.* in the step "s"/,
    ],
    ['one in a repetition', () => eventually(() => (holds(), void expect(false))), /^broken: An expect/],
    ['an expect of a promise', () => expect(delay(1)).to.not.equal('x'), /^broken: .*Is an await missing/],
    ['a pattern on an oc result', () => expect(result).to.not.match(/default/), /^broken: .*\.stdout missing/],
    ['a comparison of one with text', () => expect(result).to.not.equal('default'), /^broken: .*\.stdout missing/],
    ['a search in one', () => expect(result).to.include('default'), /^broken: .*\.stdout missing/s],
    ['its fields', () => expect(result).to.include({ exitCode: 0 }).and.have.property('stdout', 'default'), /^passed/],
    [
      'a matcher that cannot work',
      () => expect(undefined).to.have.lengthOf(1),
      /^broken: An assertion could not be made/,
    ],
    ['a text where chai needs a number', () => expect('1').to.be.below(2), /^broken/],
  ];
  for (const [what, body, expected] of cases) {
    it(`after ${what}`, async () => {
      const { status, reason } = await tryOut(body);
      expect(`${status}: ${reason}`).to.match(expected);
    });
  }

  it('marks the step in which a failure was caught', async () => {
    const { steps, stoppedIn } = await tryOut(() =>
      step('outer', () => caught(() => step('inner', () => caught(fails)))),
    );
    expect([steps[0].status, steps[0].steps[0].status, stoppedIn]).to.deep.equal([
      'failed',
      'failed',
      ['outer', 'inner'],
    ]);
  });

  it('is failed once an assertion has failed, in any order of steps, catches and finally blocks', async () => {
    const { program } = fc.letrec<any>((tie) => ({
      program: fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom('holds', 'fails', 'errs', 'skips', 'is refused'),
        fc.tuple(
          fc.constantFrom('step', 'then', 'catch', 'finally', 'both', 'eventually'),
          tie('program'),
          tie('program'),
        ),
      ),
    }));
    let failures = 0;
    const property = fc.asyncProperty(program, async (drawn) => {
      let hasFailed = false;
      const run = async (part): Promise<unknown> => {
        const { aborted } = here().scope.signal;
        const [form, first, second] = [part].flat();
        const forms = {
          holds,
          fails: () => ((hasFailed ||= !aborted), fails()),
          errs: () => Promise.reject(new Inconclusive('No pod.')),
          skips: () => Promise.reject(new NotApplicable('Not here.')),
          'is refused': refused,
          step: () => step('s', () => run(first)),
          then: () => run(first).then(() => run(second)),
          catch: () => run(first).catch(() => run(second)),
          finally: () => run(first).finally(() => run(second)),
          both: () => Promise.allSettled([run(first), run(second)]),
          // A later try that holds must not clear what failed before the repetition.
          eventually: () => run(first).finally(() => eventually(holds)),
        };
        return forms[form]();
      };
      const { status } = await tryOut(() => run(drawn));
      failures += Number(hasFailed);
      expect(status === 'failed').to.equal(hasFailed);
    });
    await fc.assert(property, { seed: 21, numRuns: 1000 });
    expect(failures).to.be.above(100);
  });
});
