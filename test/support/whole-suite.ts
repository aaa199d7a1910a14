import { expect } from 'chai';
import { loadBugs } from '../../cli/specs.ts';
import { resultsIn } from './cli.ts';

export const bugs = await loadBugs();
const checks = bugs.flatMap((bug) => bug.checks);
export const checkCount = checks.length;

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
