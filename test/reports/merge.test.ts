import { existsSync, mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { conclude } from '../../core/scenario/verdict.ts';
import { readRunFile } from '../../reports/stored/run-file.ts';
import { mergeRuns, ReportUsageError } from '../../reports/index.ts';
import { combine } from '../../reports/merge/combine.ts';
import { warningsOf } from '../../reports/run-facts.ts';
import * as samples from './samples.ts';

const { check, pageData, read, readJson, refusal, run, written } = samples;
const merged = (runs, required: string[] = []) =>
  combine(
    runs.map((each, nth) => ({ dir: `dir${nth}`, run: each })),
    required,
    [],
  ).run;
const exitOf = (...runs) => conclude(merged(runs)).exitCode;
const failed = check({ status: 'failed', reason: 'wrong' });

describe('merging runs', () => {
  const at = samples.scratch();

  it('passes a bug that passed on one cluster and does not apply to another', () => {
    const skipped = run({ name: 'azure', required: ['BZ-1779348'], checks: [check({ status: 'skipped' })] });
    expect([exitOf(skipped), exitOf(skipped, run())]).to.deep.equal([3, 0]);
  });

  it('requires what the option or any run requires', () => {
    expect(merged([run({ required: ['BZ-1', 'BZ-2'] })], ['BZ-2', 'BZ-3']).required).to.have.members([
      'BZ-1',
      'BZ-2',
      'BZ-3',
    ]);
  });

  for (const flaw of [
    { finished: false },
    { interruptedBy: 'SIGINT' },
    { restored: false },
    { problems: [samples.problem('Locked.')] },
  ]) {
    it(`is inconclusive with a run of ${JSON.stringify(flaw)}, unless something failed`, () => {
      expect([exitOf(run(), run(flaw)), exitOf(run({ checks: [failed] }), run(flaw))]).to.deep.equal([3, 1]);
    });
  }

  it('flags different builds, but not an unidentified cluster', () => {
    expect(warningsOf(merged([run({ version: 'a' }), run({ name: 'azure', version: 'b' })]))).to.deep.equal([
      'These runs are of different builds: a on aws; b on azure.',
    ]);
    expect(warningsOf(merged([run(), run({ version: 'unknown' })]))).to.deep.equal([]);
  });

  it('lets a bug block unless every run of it marks it as informing', () => {
    const informing = [{ bug: 'BZ-1779348', link: 'https://example.test/1', until: '2030-01-01' }];
    const other = run({ checks: [check({ bug: 'BZ-2' })] });
    expect(exitOf(run({ informing, checks: [failed] }), other)).to.equal(0);
    expect(exitOf(run({ informing }), run({ checks: [failed] }), other)).to.equal(1);
    const narrow = (check: string) => run({ informing: [{ ...informing[0], check }], checks: [failed] });
    expect(exitOf(run({ informing }), narrow(failed.title), other)).to.equal(0);
    expect(exitOf(run({ informing }), narrow('another'), other)).to.equal(1);
  });

  it('makes each cluster an environment whatever its name, and no failure a retry', async () => {
    const names = ['aws', 'aws', 'default', '', '..', `ns/${'x'.repeat(80)}1`, `ns/${'x'.repeat(80)}2`, 'a\u0007\nb'];
    const dirs = await Promise.all(
      names.map((name, nth) => written(at(`env${nth}`), run({ name, checks: [nth === 0 ? failed : check()] }))),
    );
    const result = await mergeRuns(dirs, { out: at('envs'), required: [] });
    expect(result.run.clusters[1]!.name).to.equal('aws (2)');
    expect(pageData(result.page, 'widgets/statistic.json')).to.include({ total: 8, failed: 1, passed: 7 });
    const environments = pageData(result.page, 'widgets/environments.json').filter(({ id }) => id !== 'default');
    expect(environments.map(({ id }) => pageData(result.page, `widgets/${id}/statistic.json`).total)).to.deep.equal(
      names.map(() => 1),
    );
    expect(readRunFile(at('envs', 'run.json'))).to.deep.equal(result.run);
  });

  it('names each run that it cannot read, counts a folder once, and still reports', async () => {
    const good = await written(at('good'), run());
    symlinkSync(good, at('alias'));
    const stored = readJson(good, 'run.json');
    const contents = {
      cut: read(good, 'run.json').slice(0, 200),
      newer: JSON.stringify({ ...stored, formatVersion: 3 }),
      odd: JSON.stringify({ ...stored, checks: [check({ status: 'fine' })] }),
      orphan: JSON.stringify({ ...stored, bugs: [] }),
      huge: '',
    };
    for (const [name, content] of Object.entries(contents)) {
      mkdirSync(at(name));
      writeFileSync(at(name, 'run.json'), content);
    }
    truncateSync(at('huge', 'run.json'), 129 * 2 ** 20);

    const dirs = ['good', 'alias', 'absent', ...Object.keys(contents)].map((name) => at(name));
    const result = await mergeRuns(dirs, { out: at('partial'), required: [] });
    expect(result.run.checks).to.have.length(1);
    const causes = [
      /absent is missing/,
      /not valid JSON/,
      /version 3/,
      /checks\.0\.status/,
      /no listed bug/,
      /128 MiB/,
    ];
    expect(result.run.problems).to.have.length(causes.length);
    causes.forEach((cause, nth) => expect(result.run.problems[nth]!.text).to.match(cause));
    expect(readJson(at('partial', 'verdict.json')).exitCode).to.equal(3);
  });

  it('reports when no run is there at all', async () => {
    const { page } = await mergeRuns([at('nothing')], { out: at('empty'), required: [] });
    expect(read(page).includes('nothing is missing')).to.equal(true);
    expect(readJson(at('empty', 'verdict.json')).exitCode).to.equal(3);
  });

  it('refuses to write over one of its inputs', async () => {
    const dir = await written(at('input'), run());
    symlinkSync(dir, at('same'));
    expect(await refusal(mergeRuns([dir], { out: at('same'), required: [] }))).to.be.instanceOf(ReportUsageError);
    expect(existsSync(at('input', 'run.json'))).to.equal(true);
  });
});
