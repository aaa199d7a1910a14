import { expect } from 'chai';
import { create } from 'xmlbuilder2';
import { junitFile } from '../../reports/junit.ts';
import { combine } from '../../reports/merge/combine.ts';
import { check, day, run, t0 } from './samples.ts';

const all = (result, tag, options?): any[] =>
  Array.from((create(junitFile(result, options)).node as any).getElementsByTagName(tag));
const counts = (node) => ['tests', 'failures', 'errors', 'skipped'].map((name) => Number(node.getAttribute(name)));

describe('JUnit', () => {
  const checks = ['passed', 'failed', 'broken', 'skipped', 'skipped'].map((status, nth) =>
    check({ title: `check ${nth}`, status, reason: status === 'passed' ? '' : `why ${nth}` }),
  );

  it('counts each cluster and the whole', () => {
    const inputs = [run({ checks }), run({ name: 'azure' })].map((each) => ({ dir: '.', run: each }));
    const merged = combine(inputs, [], []).run;
    expect(all(merged, 'testsuites').map(counts)).to.deep.equal([[6, 1, 1, 2]]);
    expect(all(merged, 'testsuite').map(counts)).to.deep.equal([
      [5, 1, 1, 2],
      [1, 0, 0, 0],
    ]);
  });

  it('tells failed, broken and skipped apart, with stable names and reasons', () => {
    const cases = (tag) =>
      all(run({ checks }), tag).map(
        (node) => `${node.parentNode.getAttribute('name')}: ${node.getAttribute('message')}`,
      );
    expect(cases('failure')).to.deep.equal(['BZ-1779348 check 1: why 1']);
    expect(cases('error')).to.deep.equal(['BZ-1779348 check 2: why 2']);
    expect(cases('skipped')).to.deep.equal(['BZ-1779348 check 3: why 3', 'BZ-1779348 check 4: why 4']);
  });

  it('shows a shut gate without adding a test case', () => {
    const result = run({ restored: false });
    expect(all(result, 'testcase')).to.have.length(1);
    expect(all(result, 'system-err')[0].textContent).to.equal('The cluster is not restored.');
    expect(junitFile(result)).to.include('<property name="exitCode" value="3"/>');
  });

  it('gives the reason when there is no cluster at all', () => {
    expect(
      all(combine([], [], [{ kind: 'missing-run', text: 'It is missing.' }]).run, 'system-err')[0].textContent,
    ).to.equal('It is missing.');
  });
});

describe('JUnit for OpenShift CI', () => {
  const style = { style: 'openshift-ci', suite: 'lp-interop--ours' };
  const merged = (...runs) =>
    combine(
      runs.map((each) => ({ dir: '.', run: each })),
      [],
      [],
    ).run;
  const as = (status, more = {}) => check({ status, reason: status === 'passed' ? '' : 'why', ...more });
  /** Each case as Sippy reads it. */
  const cases = (result) =>
    all(result, 'testcase', style).map((node) => {
      const [failure] = Array.from<any>(node.getElementsByTagName('failure'));
      const skipped = node.getElementsByTagName('skipped').length > 0;
      return `${node.getAttribute('lifecycle')} ${failure?.getAttribute('message') ?? (skipped ? 'skipped' : 'success')}`;
    });

  it('has one suite of the chosen name, and names the component in each case', () => {
    const result = merged(run(), run({ name: 'azure' }));
    expect(all(result, 'testsuite', style).map((node) => node.getAttribute('name'))).to.deep.equal([style.suite]);
    expect(all(result, 'testcase', style).map((node) => node.getAttribute('name'))).to.deep.equal([
      '[Jira:"Machine Config Operator"] BZ-1779348 reserves exactly the requested CPUs',
      '[Jira:"reverify"] the run finishes, covers what is required and restores the cluster',
    ]);
  });

  it('makes a broken check a failure, and marks an informing one', () => {
    const checks = ['passed', 'failed', 'broken', 'skipped'].map((status, nth) => as(status, { bug: `BZ-${nth}` }));
    const result = run({ checks, informing: [{ bug: 'BZ-1', link: 'https://example.test', until: '2099-01-01' }] });
    expect(cases(result)).to.deep.equal([
      'blocking success',
      'informing failed: why',
      'blocking broken: why',
      'blocking skipped',
      'blocking success',
    ]);
    expect([...all(result, 'testsuites', style), ...all(result, 'testsuite', style)].map(counts)).to.deep.equal(
      Array(2).fill([5, 2, 0, 1]),
    );
  });

  it('never lets a pass on another cluster, or in another attempt, turn a failure into a flake', () => {
    const failed = run({ checks: [as('failed')] });
    expect(cases(merged(run({ name: 'azure' }), failed))).to.deep.equal(['blocking failed: why', 'blocking success']);
    expect(cases(merged(failed, run({ startMs: t0 + day })))).to.deep.equal([
      'blocking failed (flaky): why',
      'blocking success',
    ]);
  });

  it('has a failing case for whatever else shuts the gate', () => {
    const flaws = [
      { restored: false },
      { finished: false },
      { interruptedBy: 'SIGTERM' },
      { problems: [{ kind: 'incomplete', text: 'Locked.' }] },
      { required: ['BZ-2'] },
      { checks: [] },
      { checks: [as('skipped')] },
    ];
    for (const flaw of flaws)
      expect(cases(run(flaw)).at(-1), JSON.stringify(flaw)).to.match(/^blocking (inconclusive|interrupted): /);
  });
});
