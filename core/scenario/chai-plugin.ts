// Makes chai's assertions record subject, expected and actual in the running check, also when they hold.
import { config, expect, use } from 'chai';
import { show } from './expectations.ts';
import { redactPart } from './redact.ts';
import type { Comparison } from './result.ts';
import { places } from './scope.ts';

/** Value, message, negated message, expected and actual, as a chai assertion hands them to `assert`. */
type AssertArguments = [unknown, string | (() => string), string | (() => string), unknown?, unknown?];

const longestChars = 2000;
const recordedErrors = new WeakSet<object>();
const lastRecordOf = new WeakMap<object, { claim: string; comparison: Comparison }>();

/** Masked first, since a secret that is cut short could no longer be recognised. */
function shortened(text: string): string {
  return text.length > longestChars ? `${redactPart(text, 0, longestChars)}…` : text;
}

export function isRecorded(error: unknown): boolean {
  return error instanceof Error && recordedErrors.has(error);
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
    const isInner = !!utils.flag(this, 'lockSsfi') && !isClaim;
    if (!place || isInner) return assert.apply(this, args);

    const { comparisons } = place.findings;
    const [claim, comparison] = describe(this, args, place.steps.at(-1));
    // `property('a', 1)` first asserts that there is such a property.
    const earlier = lastRecordOf.get(this);
    const refines = earlier && claim.startsWith(`${earlier.claim} of`) && comparisons.at(-1) === earlier.comparison;
    if (refines) comparisons.pop();
    comparisons.push(comparison);
    lastRecordOf.set(this, { claim, comparison });
    try {
      assert.apply(this, args);
    } catch (error) {
      (error as Error).message = shortened((error as Error).message);
      recordedErrors.add(error as Error);
      throw error;
    }
  };
}

// Chai would cut a value at 40 characters, which hides the difference and splits secrets.
config.truncateThreshold = 0;
use(recording);

export { expect };
