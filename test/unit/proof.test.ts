import { expect } from 'chai';
import { conditionsFor } from '../../cli/commands/prove.ts';
import { judgeProof } from '../../reports/proof.ts';

describe('a proof', () => {
  const check: any = { bug: { id: 'BZ-1' }, title: 't', caughtBy: 'the catch' };
  const trial = (status: string, stoppedIn: string[] = [], changes: string[] = [], restored = true): any => ({
    run: { restored, checks: [{ bug: 'BZ-1', title: 't', status, reason: 'r', stoppedIn }] },
    changes,
  });
  const [passes, caught] = [trial('passed'), trial('failed', ['On n', 'the catch'])];

  it('holds for a pass and a failure in the right step', () =>
    expect(judgeProof(check, passes, caught).objections).to.deep.equal([]));

  const failures: [string, any, any, string][] = [
    ['no fault', undefined, undefined, 'no fault named BZ-1'],
    ['a skip on the healthy lab', trial('skipped'), caught, 'On a healthy lab it is skipped'],
    ['a pass with the bug', passes, passes, 'With its bug it is passed'],
    ['a break with the bug', passes, trial('broken', ['the catch']), 'With its bug it is broken'],
    ['a failure elsewhere', passes, trial('failed', ['another']), 'fails in "another"'],
    ['a changed cluster', trial('passed', [], ['Node n']), caught, 'Not restored: Node n'],
    ['a ledger left behind', trial('passed', [], [], false), caught, 'Not restored'],
    ['a lab that did not start', { trouble: 'no etcd' }, caught, 'no etcd'],
  ];
  for (const [name, healthy, withBug, objection] of failures) {
    it(`fails for ${name}`, () => expect(judgeProof(check, healthy, withBug).objections.join()).to.include(objection));
  }
});

describe('a fault that says where it is proven', () => {
  const fault = { name: 'BZ-1', profile: 'p', proof: { era: '4.3', flags: { pool: 'master' } } } as const;
  const cases: [object, string | undefined, string | undefined][] = [
    [{}, '4.3', 'master'],
    [{ era: '4.3' }, '4.3', 'master'],
    [{ era: 'current' }, 'current', undefined],
    [{ fault: ['BZ-1'] }, undefined, undefined],
    [{ nodes: 'real' }, undefined, undefined],
  ];
  for (const [flags, era, pool] of cases) {
    it(`is tried in the era ${era ?? 'by default'} with ${JSON.stringify(flags)}`, () => {
      const conditions = conditionsFor(fault, flags);
      expect([conditions.era, conditions.runFlags?.pool]).to.deep.equal([era, pool]);
    });
  }
});
