import { expect } from 'chai';
import { loadBugs } from '../../cli/specs.ts';
import type { Bug } from '../../core/run/catalog.ts';
import { resultsIn, reverify } from './cli.ts';

export const bugs = await loadBugs();
const checks = bugs.flatMap((bug) => bug.checks);
export const checkCount = checks.length;

/** The first bug of each component, so that its cost does not grow with the catalogue. */
const sample = bugs.filter((bug) => bug === bugs.find(({ component }) => component === bug.component));
/** Not --bug, which would require a bug to pass where it does not apply. */
export const onlySample = bugs.filter((bug) => !sample.includes(bug)).flatMap(({ id }) => ['--exclude', id]);
const selecting = (some: Bug[]) => some.flatMap(({ id }) => ['--bug', id]);

export async function expectProven(some: Bug[]) {
  const count = some.flatMap((bug) => bug.checks).length;
  const { exitCode, all } = await reverify(['prove', ...(some === bugs ? [] : selecting(some))]);
  expect([exitCode, all.includes(`${count} of ${count} checks are proven`)], all).to.deep.equal([0, true]);
}

/** Each check has passed on some profile, and has said why wherever it was skipped. */
export function expectAllVerified(out: string, output: string) {
  const { verdict } = resultsIn(out);
  expect(
    verdict.bugs.map(({ id, status }) => `${id} ${status}`),
    output,
  ).to.have.members(bugs.map(({ id }) => `${id} passed`));
  expect(verdict).to.include({ exitCode: 0, restored: true });
  const passed = verdict.checks.filter(({ status }) => status === 'passed');
  const skipped = verdict.checks.filter(({ status, reason }) => status === 'skipped' && reason !== '');
  expect([verdict.checks.length, passed.length + skipped.length]).to.deep.equal([3 * checkCount, 3 * checkCount]);
  expect([...new Set(passed.map(({ bug, title }) => `${bug} ${title}`))]).to.have.members(
    checks.map(({ bug, title }) => `${bug.id} ${title}`),
  );
}
