import { expect } from 'chai';
import { create } from 'xmlbuilder2';
import { junitFile } from '../../reports/junit.ts';
import { combine } from '../../reports/merge/combine.ts';
import { check, run } from './samples.ts';

const all = (result, tag): any[] => Array.from((create(junitFile(result)).node as any).getElementsByTagName(tag));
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
    expect(all(combine([], [], ['It is missing.']).run, 'system-err')[0].textContent).to.equal('It is missing.');
  });
});
