import { copyFileSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { mergeRuns, openRunFolder, ReportUsageError } from '../../reports/index.ts';
import { runFile } from '../../reports/stored/run-file.ts';
import { formatSummary } from '../../reports/summary.ts';
import { allureResultsIn, check, kubeletCheck, read, readJson, refusal, run, scratch, written } from './samples.ts';

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name).slice(dir.length + 1));

describe('the output folder', () => {
  const at = scratch();

  it('holds the verdict of the contract', async () => {
    const dir = await written(at('new', 'deep'), run({ checks: [check({ status: 'failed', reason: 'missing' })] }));
    const verdict = readJson(dir, 'verdict.json');
    expect(verdict).to.include({ schemaVersion: 1, exitCode: 1, restored: true, outcome: 'regression' });
    expect(verdict).not.to.have.property('notice');
    expect(verdict.clusters[0]).to.include({ name: 'aws', version: '4.20.0-0.nightly-1', platform: 'AWS' });
    expect(verdict.bugs[0]).to.include({ id: 'BZ-1779348', status: 'failed' });
    const { bug, title, durationMs } = check();
    expect(verdict.checks[0]).to.include({
      bug,
      title,
      durationMs,
      cluster: 'aws',
      status: 'failed',
      reason: 'missing',
    });
  });

  it('names permanent changes in every report, as not restored and with the same exit code', async () => {
    const change = 'ConfigMap shop/prices was made immutable.';
    const first = await written(at('permanent'), run({ permanentChanges: [change] }));
    const { run: merged } = await mergeRuns([first], { out: at('permanent-merged'), required: [] });
    expect(readJson(first, 'verdict.json')).to.deep.include({
      exitCode: 0,
      restored: false,
      permanentChanges: [change],
    });
    expect(readJson(at('permanent-merged'), 'verdict.json')).to.deep.include({
      exitCode: 0,
      restored: false,
      permanentChanges: [`aws: ${change}`],
    });
    for (const file of ['junit_reverify.xml', 'comments/BZ-1779348.md', 'reverify-summary.html'])
      expect(read(at('permanent-merged'), file).includes(change), file).to.equal(true);
    expect(formatSummary(merged, undefined)).to.include(change);
  });

  it('leaves the largest attachments out of a run.json that could not be read again', () => {
    const attachments = [5000, 500].map((size) => ({
      name: 'log',
      mediaType: 'text/plain',
      content: 'x'.repeat(size),
    }));
    const file = runFile(run({ checks: [check({ attachments })] }), 4000);
    expect(file.length).to.be.below(4000);
    const [large, small] = JSON.parse(file).checks[0].attachments;
    expect(large.content).to.include('left out');
    expect(small).to.deep.equal(attachments[1]);
  });

  it('says of a lab run that the operators were models', async () => {
    const dir = await written(at('lab'), run({ version: '4.20.0-lab' }));
    for (const text of [readJson(dir, 'verdict.json').notice, read(dir, 'comments/BZ-1779348.md')]) {
      expect(text).to.include('operators were models').and.include('not about OpenShift');
    }
  });

  it('loses what a killed run left and keeps every other file', async () => {
    const dir = await written(at('shared'), run({ checks: [kubeletCheck(3)] }));
    copyFileSync(join(dir, 'comments/BZ-1779348.md'), join(dir, 'comments/my-copy.md'));
    const foreign = [
      'build-log.txt',
      'junit_reverify.xml.1',
      'junit_e2e.xml',
      'comments/BZ-1.md',
      'allure-results/0a1b-result.json',
    ];
    const leftovers = ['reverify-summary.html', `allure-results/reverify-${'0'.repeat(32)}-result.json.1234567890`];
    for (const file of [...foreign, ...leftovers]) writeFileSync(join(dir, file), 'text');
    rmSync(join(dir, 'run.json'));

    await openRunFolder(dir);
    expect(filesIn(dir)).to.have.members([...foreign, 'comments/my-copy.md']);
  });

  it('keeps one result a check while the run goes on', async () => {
    const folder = await openRunFolder(at('going'));
    await folder.writeResults(run({ finished: false, startMs: 1, checks: [check({ status: 'broken' })] }));
    expect(readJson(at('going'), 'verdict.json').exitCode).to.equal(3);
    await folder.writeResults(run());
    expect(allureResultsIn(at('going')).map(({ status }) => status)).to.deep.equal(['passed']);
  });

  it('refuses a file as the folder', async () => {
    writeFileSync(at('file'), 'mine');
    for (const path of [at('file'), at('file', 'below')]) {
      const error = await refusal(openRunFolder(path));
      expect(error).to.be.instanceOf(ReportUsageError);
      expect(error.message).to.include(path);
    }
    expect(read(at('file'))).to.equal('mine');
  });

  it("refuses to replace someone else's file, and removes nothing then", async () => {
    const dir = await written(at('taken'), run());
    writeFileSync(join(dir, 'run.json'), '{"job": 7}');
    const before = filesIn(dir);
    expect((await refusal(openRunFolder(dir))).message).to.include('run.json was not written by reverify');
    expect(filesIn(dir)).to.have.members(before);
  });

  it("does not write over someone else's comment, or through a link", async () => {
    mkdirSync(at('linked', 'comments'), { recursive: true });
    writeFileSync(at('draft.md'), 'mine');
    symlinkSync(at('draft.md'), at('linked', 'comments', 'BZ-1779348.md'));
    expect(await refusal(written(at('linked'), run()))).to.be.instanceOf(ReportUsageError);
    expect(read(at('linked', 'comments', 'BZ-1779348.md'))).to.equal('mine');
  });

  it('keeps the comment of any bug id inside comments/', async () => {
    const dir = await written(at('ids'), run({ checks: [check({ bug: '../x' })] }));
    expect(readdirSync(join(dir, 'comments'))).to.deep.equal(['%2e%2e%2fx.md']);
  });
});
