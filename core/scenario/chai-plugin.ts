// Makes chai's assertions record subject, expected and actual in the running check, also when they hold.
import * as chai from 'chai';
import { show } from './expectations.ts';
import { recordComparison } from './findings.ts';
import { failedComparisons, Inconclusive } from './outcomes.ts';
import { redactPart } from './redact.ts';
import type { Comparison } from './result.ts';
import { places, recorded } from './scope.ts';

/** Value, message, negated message, expected and actual, as a chai assertion hands them to `assert`. */
type AssertArguments = [unknown, string | (() => string), string | (() => string), unknown?, unknown?];

const longestChars = 2000;
const assertFunctions = new Set<unknown>(Object.values(chai.assert));
/** The flag under which an assertion has the function that says that it has got a matcher. */
const onMatch = 'reverify';
const lastRecordOf = new WeakMap<object, { claim: string; comparison: Comparison }>();

/** Masked first, since a secret that is cut short could no longer be recognised. */
function shortened(text: string): string {
  return text.length > longestChars ? `${redactPart(text, 0, longestChars)}…` : text;
}

/** What `oc` returns. A text matcher would look at the object, and its negation would always hold. */
export const commandResults = new WeakSet<object>();

const forgottenStdout = 'An oc result was given to a matcher for text. Is .stdout missing?';

function recordedComparison(error: unknown): unknown {
  (error as Error).message = shortened((error as Error).message);
  failedComparisons.add(error as Error);
  return recorded(error);
}

function recording({ Assertion }: Chai.ChaiStatic, utils: Chai.ChaiUtils): void {
  const describe = (assertion: object, args: AssertArguments, step = 'the assertion'): [string, Comparison] => {
    const message = args[utils.flag(assertion, 'negate') ? 2 : 1];
    const claim = (typeof message === 'function' ? message() : (message ?? ''))
      .replace(/^expected #\{this\} /, '')
      .replace(/,? but .*/s, '');
    const actual = show(utils.getActual(assertion, args as Chai.AssertionArgs) as unknown);
    // A plain value where that says it all, so that the report can show the difference.
    const expected = /^to (deeply )?equal #\{exp\}$/.test(claim)
      ? show(args[3])
      : claim.replace(/#\{exp\}/g, () => show(args[3])).replace(/#\{(act|this)\}/g, () => actual);
    const subject = String(utils.flag(assertion, 'message') ?? '') || step;
    const holds = !!utils.test(assertion, args as Chai.AssertionArgs);
    return [claim, { subject: shortened(subject), expected: shortened(expected), actual: shortened(actual), holds }];
  };

  const prototype = Assertion.prototype as unknown as { assert: (...args: AssertArguments) => void };
  const { assert } = prototype;
  prototype.assert = function (this: object, ...args): void {
    const place = places.getStore();
    // Chai checks its preconditions with inner assertions. It marks `deep.equal` and `include` on an object likewise.
    const isClaim = utils.flag(this, 'contains') ? !utils.flag(this, 'negate') : !!utils.flag(this, 'deep');
    const isInner = !!utils.flag(this, 'lockSsfi') && !isClaim && !assertFunctions.has(utils.flag(this, 'ssfi'));
    if (!place || isInner) return assert.apply(this, args);
    (utils.flag(this, onMatch) as (() => void) | undefined)?.();

    const { comparisons } = place.findings;
    const [claim, comparison] = describe(this, args, place.steps.at(-1));
    const isAboutFields = /propert|\bkeys?\b|deeply/.test(claim) || (typeof args[3] === 'object' && args[3] !== null);
    if (commandResults.has(utils.flag(this, 'object') as object) && !isAboutFields)
      throw recorded(new Inconclusive(forgottenStdout));
    // `property('a', 1)` first asserts that there is such a property.
    const earlier = lastRecordOf.get(this);
    const refines = earlier && claim.startsWith(`${earlier.claim} of`) && comparisons.at(-1) === earlier.comparison;
    if (refines) comparisons.pop();
    lastRecordOf.set(this, { claim, comparison: recordComparison(comparison) });
    try {
      assert.apply(this, args);
    } catch (error) {
      throw recordedComparison(error);
    }
  };
}

// Chai would cut a value at 40 characters, which hides the difference and splits secrets.
chai.config.truncateThreshold = 0;
chai.use(recording);

for (const style of [chai.expect, chai.assert] as { fail: (...args: never[]) => never }[]) {
  const { fail } = style;
  style.fail = (...args): never => {
    try {
      return fail(...args);
    } catch (error) {
      throw recordedComparison(error);
    }
  };
}

/** Chai's `expect`. Until a matcher follows, it counts as a slip. */
export const expect: typeof chai.expect = Object.assign(
  (value: unknown, message?: string): Chai.Assertion => {
    const [assertion, place] = [chai.expect(value, message), places.getStore()];
    if (!place) return assertion;
    if (value instanceof Promise) throw recorded(new Inconclusive('expect was given a promise. Is an await missing?'));
    const where = place.steps.length > 0 ? ` in the step "${place.steps.at(-1)}"` : '';
    const slip = {
      sentence: `An expect(...)${where} got no matcher that compares anything. Is .to.equal(...) missing, or its brackets?`,
      hint: commandResults.has(value as object) ? forgottenStdout : undefined,
    };
    place.slips.add(slip);
    chai.util.flag(assertion, onMatch, () => place.slips.delete(slip));
    return assertion;
  },
  { fail: chai.expect.fail.bind(chai.expect) },
);
