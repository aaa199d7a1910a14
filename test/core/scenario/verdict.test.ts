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
