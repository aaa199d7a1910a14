import { inspect, isDeepStrictEqual } from 'node:util';
import { AssertionError } from 'chai';
import { recordComparison } from './findings.ts';
import { failedComparisons } from './outcomes.ts';
import type { Comparison } from './result.ts';
import { recorded } from './scope.ts';

/** JSON where that shows the whole value. */
export function show(value: unknown): string {
  if (value === undefined) return 'absent';
  const inspected = (): string => inspect(value, { depth: 6, breakLength: Infinity, maxStringLength: null });
  try {
    const json = JSON.stringify(value) as string | undefined;
    return json && (!['{}', 'null'].includes(json) || isDeepStrictEqual(JSON.parse(json), value)) ? json : inspected();
  } catch {
    return inspected();
  }
}

function judge(comparisons: Comparison[]): void {
  comparisons.forEach(recordComparison);
  const wrong = comparisons.filter(({ holds }) => !holds);
  if (wrong.length === 0) return;
  const error = new AssertionError(
    wrong.map(({ subject, expected, actual }) => `${subject}: expected ${expected}, actual ${actual}`).join('\n'),
  );
  failedComparisons.add(error);
  throw recorded(error);
}

function compare(subject: string, actual: unknown, expected: unknown): Comparison {
  return { subject, expected: show(expected), actual: show(actual), holds: isDeepStrictEqual(actual, expected) };
}

export function expectEqual<T>(subject: string, actual: T, expected: T): void {
  judge([compare(subject, actual, expected)]);
}

/** Compares the fields that `expected` has, and names every one that differs. */
export function expectFields(subject: string, actual: object, expected: object): void {
  const fields = Object.entries(expected);
  if (fields.length === 0) throw new Error(`expectFields was given no field of ${subject} to check.`);
  judge(
    fields.map(([field, value]) => compare(`${subject} ${field}`, (actual as Record<string, unknown>)[field], value)),
  );
}

/** For expectations other than equality, put in words. */
export function expectThat(subject: string, comparison: Omit<Comparison, 'subject' | 'at'>): void {
  judge([{ subject, ...comparison }]);
}
