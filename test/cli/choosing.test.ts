import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { select } from '../../core/run/selection.ts';
import { loadSettings } from '../../core/settings/load.ts';
import { noPage, resultsIn, reverify, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec } from '../support/running.ts';

const source = `
  import { bug, check, expect, Inconclusive } from 'reverify';
  const about = { title: 'Ours', component: 'Test' };
  const passing = (title, options) => check(title, { disrupts: false, ...options }, async () => void expect(1).to.equal(1));
  const failing = (title, why) => check(title, {}, async () => void expect(1, why).to.equal(2));
  bug('A-1', about, () => { passing('steady'); failing('old', 'known'); failing('fresh', 'new'); });
  bug('B-1', about, () => {
    let [races, hiccups] = [0, 0];
    check('races', { disrupts: false }, async () => void expect(++races).not.to.be.oneOf([2, 4]));
    check('hiccups', {}, async () => { if (++hiccups === 1) throw new Inconclusive('sick'); expect(1).to.equal(1); });
  });
  bug('B-2', about, () => {
    let fresh;
    beforeEach(() => void (fresh = true));
    check('has its hook', {}, async () => { expect(fresh).to.equal(true); fresh = false; });
  });
  bug('B-3', { ...about, fixedIn: ['4.17', '4.16.9'] }, () => passing('later'));
  bug('B-4', { ...about, fixedIn: ['4.17', '4.16.8'] }, () => passing('for good', { permanent: true, disrupts: 'x' }));`;

function fileWith(name: string, content: string): string {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

describe('choosing, repeating and quarantining checks', () => {
  const spec = ownSpec(source);
  const entry = { bug: 'A-1', link: 'https://example.test/1', until: '2099-01-01' };
  let mock: MockApi;
  let env: object;
  before(async () => {
    mock = await MockApi.start();
    mock.answers['/apis/config.openshift.io/v1/clusterversions/version'] = {
      spec: {},
      status: { desired: { version: '4.16.8' } },
    };
    env = { ...noPage, KUBECONFIG: writeKubeconfig({ cluster: { server: mock.url }, user: {} }) };
  });
  after(() => mock.stop());

  async function command(...args: string[]) {
    const out = scratch();
    const { exitCode, all } = await reverify([...args, '--out', out], { env });
    const results = resultsIn(out);
    expect(results.verdict, all).to.include({ exitCode });
    const checks = Object.fromEntries(results.verdict.checks.map((check) => [check.title, check]));
    return { exitCode, all, checks, ...results };
  }

  it('lists and plans what --grep matches, with the time of every round', async () => {
    const [list, plan] = await Promise.all([
      reverify(['list', ...spec, '--grep', '/a-1 OURS (st|old)/gi']),
      reverify(['plan', ...spec, '--grep', 'later', '--require', 'B-3', '--repeat', '7', '--json'], { env }),
    ]);
    expect(list.all).to.equal('A-1  Ours (Test)\n    steady\n    old');
    const { checks, estimateMs } = JSON.parse(plan.stdout);
    expect([checks.map(({ title, action }) => `${title} ${action}`), estimateMs]).to.deep.equal([
      ['later run'],
      420_000,
    ]);
  });

  it('exits by the chosen checks, and does not call their bug verified', async () => {
    const { exitCode, all, checks, verdict, out } = await command('run', ...spec, '--bug', 'A-1', '--grep', 'steady');
    expect([exitCode, checks.steady.status, checks.old.reason], all).to.deep.equal([
      0,
      'passed',
      'Left out by --grep.',
    ]);
    expect(verdict.bugs[0]).to.include({ status: 'skipped', passedInPart: true });
    expect((await command('report', out, '--require', 'A-1')).verdict.reasons).to.deep.equal([
      'A-1 is required but was skipped.',
    ]);
  });

  it('counts the failures of each repeated check, also after a merge', async () => {
    const run = await command('run', ...spec, '--grep', '^B-', '--repeat', '5', '--disposable');
    for (const { exitCode, all, checks, out } of [run, await command('report', run.out)]) {
      expect(exitCode, all).to.equal(1);
      expect(checks.races).to.deep.include({
        status: 'failed',
        flaky: true,
        repeats: { runs: 5, failed: 2, broken: 0 },
      });
      expect(checks.hiccups).to.deep.include({ status: 'broken', repeats: { runs: 5, failed: 0, broken: 1 } });
      expect(checks['has its hook']).to.deep.include({ status: 'passed', repeats: { runs: 5, failed: 0, broken: 0 } });
      expect(checks.later.reason).to.include('Fixed in 4.17, 4.16.9, and this cluster is 4.16.8.');
      expect([checks.later.attempts, checks['for good'].attempts, checks['for good'].status]).to.deep.equal([
        undefined,
        undefined,
        'passed',
      ]);
      expect(all).to.include('races: Flaky. Failed 2 of 5 runs.').and.include('has its hook: Failed 0 of 5 runs.');
      expect(readFileSync(join(out, 'junit_reverify.xml'), 'utf8')).to.include('Failed 0 of 5 runs, and broke in 1.');
    }
  });

  it('blocks on a new failure beside a known one, and says which entry can go, also after a merge', async () => {
    const informing = [
      { ...entry, match: '^known' },
      { ...entry, check: 'steady' },
    ];
    const run = await command(
      'run',
      ...spec,
      '--bug',
      'A-1',
      '--config',
      fileWith('a.yaml', JSON.stringify({ informing })),
    );
    for (const { exitCode, all, checks, verdict } of [run, await command('report', run.out)]) {
      expect([exitCode, checks.old.informing, checks.fresh.informing], all).to.deep.equal([1, informing[0], undefined]);
      expect(verdict.warnings).to.deep.equal([`A-1 "steady" passed, so its informing entry can go: ${entry.link}`]);
    }
  });

  it('runs a required bug that its fixedIn would skip, and reads a list in front matter', async () => {
    const markdown = (id: string, fixedIn: string) =>
      `--spec=${fileWith('a.spec.md', `---\nid: ${id}\ntitle: ${id}\ncomponent: c\nfixedIn: ${fixedIn}\n---\n## Verify: it\n~~~console\n$ echo a\na\n~~~\n`)}`;
    const { all, checks } = await command(
      'run',
      ...spec,
      markdown('C-1', '[4.20, 4.16.10]'),
      '--grep=later|C-1',
      '--require=B-3',
    );
    expect(checks.later.status, all).to.equal('passed');
    expect(checks['C-1'].reason).to.include('Fixed in 4.20, 4.16.10,');
  });

  it('refuses a choice that cannot work, and names its place', () => {
    const bugs = ['A-1', 'B-1'].map((id) => {
      const bug: any = { id, title: 'Ours' };
      return Object.assign(bug, { checks: [{ bug, title: 'steady' }] });
    });
    const refusals: [object, RegExp][] = [
      [{ grep: '(' }, /--grep: grep: Invalid regular expression/],
      [{ grep: '' }, /--grep: grep: must not be empty/],
      [{ grep: 'nothing' }, /--grep: no check of the selected bugs matches "nothing"/],
      [{ grep: 'A-1', bugs: ['A-1', 'B-1'] }, /no check of B-1 matches/],
      [{ repeat: '0' }, /--repeat: repeat: must be at least 1/],
      [{ repeat: '1.5' }, /must be a whole number/],
      [{ informing: [{ ...entry, match: '[' }] }, /informing.0.match: Invalid regular expression/],
      [{ informing: [{ ...entry, check: 'stedy' }] }, /A-1 has no check "stedy". It has "steady"/],
      [{ informing: [{ ...entry, check: null }] }, /informing.0.check: must be text/],
    ];
    for (const [flags, message] of refusals)
      expect(() => select(bugs, loadSettings({ ...flags }, {}))).to.throw(message);
  });
});
