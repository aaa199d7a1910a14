import { expect } from 'chai';
import { noFindings } from '../../../core/scenario/result.ts';
import { conclude } from '../../../core/scenario/verdict.ts';

/** Each check is written "bug status [title] [optIn]". */
function run(checks: string[], rest = {}) {
  const rows = checks.map((line) => line.split(' '));
  return {
    ...{ startMs: 0, durationMs: 0, finished: true, restored: true },
    ...{ clusters: [], required: [], informing: [], problems: [], warnings: [] },
    bugs: [...new Set(rows.map(([id]) => id))].map((id) => ({ id, title: id, component: 'c' })),
    checks: rows.map(([bug, status, title = 't', optIn]) => ({ ...noFindings(), bug, status, title, optIn: !!optIn })),
    ...rest,
  } as any;
}

describe('the verdict', () => {
  const informingA = { informing: [{ bug: 'A', link: 'https://example.com', until: '2099-01-01' }] };
  const entry = (more: object) => ({ informing: [{ ...informingA.informing[0], ...more }] });
  const [one, known] = [entry({ check: 'one' }), entry({ match: '^kno.n' })];
  const because = (reason: string, result: any) => (Object.assign(result.checks[0], { reason }), result);
  const afterRound = (status: string) => {
    const result = because('known', run(['A failed', 'B passed'], known));
    const [check] = result.checks;
    check.attempts = [{ ...check, status, reason: 'new', round: { nth: 1, of: 2 } }, { ...check }];
    return result;
  };
  const cases: [string, any, number][] = [
    ['a pass beside a skip', run(['A passed', 'B skipped']), 0],
    ['a failure beats a broken check', run(['A failed', 'B broken']), 1],
    ['a failure beats an unrestored cluster', run(['A failed'], { restored: false }), 1],
    ['a broken check', run(['A passed', 'B broken']), 3],
    ['nothing verified', run(['A skipped']), 3],
    ['no checks at all', run([]), 3],
    ['a required bug skipped', run(['A passed', 'B skipped'], { required: ['B'] }), 3],
    ['a required bug absent', run(['A passed'], { required: ['B'] }), 3],
    ['not restored', run(['A passed'], { restored: false }), 3],
    ['not finished', run(['A passed'], { finished: false }), 3],
    ['a problem outside the checks', run(['A passed'], { problems: [{ kind: 'incomplete', text: 'locked' }] }), 3],
    ['a bug with one check skipped everywhere', run(['A passed one', 'A skipped two']), 3],
    ['each check passed on some cluster', run(['A passed one', 'A skipped one', 'A skipped two', 'A passed two']), 0],
    ['an opt-in check skipped', run(['A passed one', 'A skipped two optIn']), 0],
    ['only an opt-in check, skipped', run(['A skipped one optIn']), 3],
    ['an informing failure', run(['A failed', 'B passed'], informingA), 0],
    ['only an informing pass', run(['A passed'], informingA), 3],
    ['an informing check beside a pass', run(['A failed one', 'A passed two'], { ...one, required: ['A'] }), 0],
    ['a failure beside an informing check', run(['A failed one', 'A failed two', 'B passed'], one), 1],
    ['a broken check beside an informing one', run(['A failed one', 'A broken two', 'B passed'], one), 3],
    ['a required skip beside one', run(['A failed one', 'A skipped two', 'B passed'], { ...one, required: ['A'] }), 3],
    ['a known reason', because('known', run(['A failed', 'B passed'], known)), 0],
    [
      'a known reason, and a skip elsewhere',
      because('known', run(['A failed', 'A skipped', 'B passed'], { ...known, required: ['A'] })),
      0,
    ],
    ['another reason', because('new', run(['A failed', 'B passed'], known)), 1],
    ['another reason on another cluster', because('known', run(['A failed', 'A failed', 'B passed'], known)), 1],
    ['another reason in an earlier round', afterRound('failed'), 1],
    ['a broken round before a known failure', afterRound('broken'), 3],
    ['a pass that no reason matches', run(['A passed'], known), 0],
    ['SIGINT', run(['A failed'], { interruptedBy: 'SIGINT' }), 130],
    ['SIGTERM', run(['A passed'], { interruptedBy: 'SIGTERM' }), 143],
  ];
  for (const [name, result, exitCode] of cases) {
    it(`is ${exitCode} for ${name}`, () => {
      const verdict = conclude(result);
      expect(verdict.exitCode).to.equal(exitCode);
      expect(verdict.reasons.length > 0).to.equal(exitCode !== 0);
    });
  }
});
