import { expect } from 'chai';
import { narrowForRerun } from '../../cli/rerun.ts';
import { UsageError } from '../../core/scenario/outcomes.ts';
import { openRunFolder, ReportUsageError } from '../../reports/index.ts';
import { combine } from '../../reports/merge/combine.ts';
import { check, readJson, refusal, run, scratch, written } from '../reports/samples.ts';

/** Each check is written "bug title status". */
const results = (lines: string[], more = {}) =>
  run({
    checks: lines.map((line) => line.split(' ')).map(([bug, title, status]) => check({ bug, title, status })),
    ...more,
  });

const catalog = Object.entries({ A: ['one', 'two'], B: ['one'], C: ['one'] }).map(([id, titles]) => {
  const bug: any = { id };
  return Object.assign(bug, { checks: titles.map((title) => ({ bug, title })) });
});

describe('a rerun', () => {
  const at = scratch();
  let folders = 0;
  async function narrow(rerun: string, settings = {}, required: string[] = []) {
    const checks = catalog.flatMap((bug) => bug.checks);
    const loaded: any = { settings: { rerun, ...settings }, placeOf: () => '--rerun' };
    const selection = await narrowForRerun(
      { checks, named: [], required, informing: [], warnings: [] } as any,
      catalog,
      loaded,
    );
    return { ...selection, checks: selection.checks.map(({ bug, title }) => `${bug.id} ${title}`) };
  }
  const after = async (earlier, ...more: any[]) => narrow(await written(at(`${folders++}`), earlier), ...more);

  it('takes what failed or broke, requires it, and no longer requires what passed', async () => {
    const earlier = results(['A one passed', 'A two broken', 'B one failed', 'C one passed']);
    expect(await after(earlier, {}, ['C'])).to.deep.include({ checks: ['A two', 'B one'], required: ['A', 'B'] });
  });

  it('does not require a bug that never began, since it may not apply', async () => {
    const earlier = results(['B one broken', 'C one skipped'], { interruptedBy: 'SIGINT' });
    expect(await after(earlier)).to.deep.include({ checks: ['B one'], required: [] });
  });

  it('takes all that ran when no check accounts for the trouble', async () => {
    const { checks, warnings } = await after(results(['B one passed', 'C one skipped'], { interruptedBy: 'SIGINT' }));
    expect([checks, warnings.length]).to.deep.equal([['B one'], 1]);
  });

  it('follows a check to its new title, and is not green without a bug that is gone', async () => {
    const { checks, required, warnings } = await after(results(['A one passed', 'A old failed', 'Z one failed']));
    expect([checks, required]).to.deep.equal([['A two'], ['A', 'Z']]);
    expect(warnings.join()).to.match(/No spec has these checks .*: Z one\./);
  });

  it('takes from a merged folder what concerns its own cluster, if it can tell', async () => {
    const runs = [
      results(['B one failed']),
      results(['C one broken'], { name: 'azure' }),
      results(['B one passed'], { name: 'gcp' }),
    ];
    const merged = combine(
      runs.map((each) => ({ dir: '.', run: each })),
      [],
      [],
    ).run;
    const on = async (clusterName) => (await after(merged, { clusterName, kubeconfig: at('none') })).checks;
    expect([await on('azure'), await on('gcp'), await on('new')]).to.deep.equal([['C one'], [], ['B one', 'C one']]);
  });

  it('refuses a folder with no run, or with nothing to repeat', async () => {
    const errors = await Promise.all(
      [narrow(at('none')), after(results(['B one passed'])), after(results(['Z one failed']))].map(refusal),
    );
    errors.forEach((error) => expect(error).to.be.instanceOf(UsageError));
    expect(errors.map(({ message }) => message).join('\n')).to.match(
      /^--rerun: .*is missing.*\n.*nothing to rerun.*\n.*No spec has/,
    );
  });

  it('keeps the run that it repeats from being written over', async () => {
    const dir = await written(at('kept'), results(['B one failed']));
    await narrow(dir);
    expect(await refusal(openRunFolder(`${dir}/.`))).to.be.instanceOf(ReportUsageError);
    expect(readJson(dir, 'run.json').checks).to.have.length(1);
  });
});
