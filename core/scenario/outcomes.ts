import { AssertionError } from 'chai';
import type { Status } from './result.ts';

/** The product misbehaved: the check is `failed`. A chai assertion error counts the same. */
export class Regression extends Error {}

/** The check could not tell: it is `broken`. Any unexpected error counts the same. */
export class Inconclusive extends Error {}

/** The check does not apply here: it is `skipped`. Never for a sick cluster. */
export class NotApplicable extends Error {}

export { UsageError } from '../settings/usage-error.ts';

export function statusOf(error: unknown): Exclude<Status, 'passed'> {
  if (error instanceof NotApplicable) return 'skipped';
  // By name, since a spec from another package brings its own chai.
  const isAssertion = error instanceof Error && error.name === 'AssertionError' && !isMisuseOfChai(error);
  return error instanceof Regression || isAssertion ? 'failed' : 'broken';
}

/** The errors of our own chai that tell of a comparison. */
export const failedComparisons = new WeakSet<object>();

/** Chai throws the same error when a matcher is given what it cannot work with. */
export function isMisuseOfChai(error: unknown): boolean {
  return error instanceof AssertionError && !failedComparisons.has(error);
}

const gravity: Status[] = ['passed', 'skipped', 'broken', 'failed'];

export function isGraver(one: Status, other: Status): boolean {
  return gravity.indexOf(one) > gravity.indexOf(other);
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isDefect = error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError;
  return isDefect && error.stack ? error.stack.split('\n').slice(0, 4).join('\n') : error.message;
}

/** A headline with its details indented beneath it. */
export function withDetails(headline: string, details: string[]): string {
  return [headline, ...details.map((detail) => `  ${detail.replaceAll('\n', '\n  ')}`)].join('\n');
}

/** Joins names, and counts the rest where there are too many to read. */
export function listSome(names: string[], most = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}
