import { expect } from 'chai';
import { formatProof, judgeProof, redFromCluster } from '../../reports/proof.ts';

describe('a proof', () => {
  const check: any = { bug: { id: 'BZ-1', checks: [] }, title: 't', caughtBy: 'the catch' };
  const trial = (status: string, stoppedIn: string[] = [], changes: string[] = [], restored = true): any => ({
    run: { restored, problems: [], checks: [{ bug: 'BZ-1', title: 't', status, reason: 'r', stoppedIn }] },
    changes,
  });
  const [passes, caught] = [trial('passed'), trial('failed', ['On n', 'the catch'])];

  const judge = (healthy, withBug, redFrom = 'model: fault BZ-1') =>
    judgeProof(check, healthy && { healthy, withBug, redFrom });

  it('holds for a pass and a failure in the right step', () =>
    expect(judge(passes, caught).objections).to.deep.equal([]));

  it('holds for a permanent change only if the bug declares one, and does not call the cluster restored', () => {
    const healthy = trial('passed', [], ['ConfigMap c']);
    healthy.run.permanentChanges = ['ConfigMap c was made immutable.'];
    const declared = { ...check, bug: { id: 'BZ-1', checks: [{ permanent: true }] } };
    expect(judgeProof(declared, { healthy, withBug: caught, redFrom: '' })).to.deep.include({
      objections: [],
      restored: false,
    });
    expect(judge(healthy, caught).objections).to.deep.equal(['Not restored: ConfigMap c']);
  });

  const failures: [string, any, any, string][] = [
    ['no fault', undefined, undefined, 'no fault named BZ-1'],
    ['a skip on the healthy lab', trial('skipped'), caught, 'Without its bug it is skipped'],
    ['a pass with the bug', passes, passes, 'With its bug it is passed'],
    ['a break with the bug', passes, trial('broken', ['the catch']), 'With its bug it is broken'],
    ['a failure elsewhere', passes, trial('failed', ['another']), 'fails in "another"'],
    ['a changed cluster', trial('passed', [], ['Node n']), caught, 'Not restored: Node n'],
    ['a ledger left behind', trial('passed', [], [], false), caught, 'Not restored'],
    ['a lab that did not start', { trouble: 'no etcd' }, caught, 'no etcd'],
  ];
  for (const [name, healthy, withBug, objection] of failures) {
    it(`fails for ${name}`, () => expect(judge(healthy, withBug).objections.join()).to.include(objection));
  }

  it('says where each red came from, and credits nothing with a red that did not come', () => {
    const real = 'real build: Kubernetes 1.23.5';
    const matrix = formatProof([judge(passes, caught, real), judge(passes, caught), judge(passes, passes, real)]);
    expect(
      matrix
        .trim()
        .split('\n', 4)
        .map((row) => row.split(/  +/).slice(3)),
    ).to.deep.equal([
      ['with bug', 'red from', 'restored', 'proof'],
      ['failed', real, 'yes', 'holds'],
      ['failed', 'model: fault BZ-1', 'yes', 'holds'],
      ['passed', '-', 'yes', 'FAILS'],
    ]);
  });

  it('calls a given cluster a real build unless it is a lab', () => {
    const from = (version: string) => redFromCluster({ run: { clusters: [{ version }] } } as any);
    expect([from('4.19.3'), from('4.10.0-lab')]).to.deep.equal(['real build: 4.19.3', 'your lab: 4.10.0-lab']);
  });
});
