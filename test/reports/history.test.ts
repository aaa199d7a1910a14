import { copyFileSync, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { mergeRuns, pastDurations, ReportUsageError } from '../../reports/index.ts';
import { combine } from '../../reports/merge/combine.ts';
import { entriesBefore, maxHistoryEntries, readHistory, saveHistory } from '../../reports/history/history.ts';
import { withTrends } from '../../reports/history/trends.ts';
import { check, day, fixture, read, readJson, refusal, run, scratch, t0, written } from './samples.ts';

const night = (nth, status, more = {}) =>
  run({ startMs: t0 + nth * day, version: `build-${nth}`, checks: [check({ status })], ...more });
const together = (...runs) =>
  combine(
    runs.map((each) => ({ dir: '.', run: each })),
    [],
    [],
  ).run;

describe('history', () => {
  const at = scratch();
  const record = async (name, ...runs) => {
    for (const each of runs) await saveHistory(at(name), each);
    return readHistory(at(name));
  };
  const judged = (result, history) => withTrends(result, entriesBefore(result, history))[0];
  const lastPass = (result, history) => judged(result, history).lastPass ?? '';

  it('names the last earlier build on which a failing check passed', async () => {
    const history = await record('a', night(1, 'passed'), night(2, 'passed'), night(3, 'failed'), night(9, 'passed'));
    expect(lastPass(night(4, 'failed'), history)).to.match(/^Last passed on build build-2 /);
    expect(lastPass(night(0, 'failed'), history)).to.equal('');
  });

  it('follows a platform whose cluster has a new name every night', async () => {
    const azure = { name: 'azure', platform: 'Azure' };
    const history = await record(
      'b',
      together(night(1, 'passed', { name: 'ci-1' }), night(1, 'passed', azure)),
      together(night(2, 'failed', { name: 'ci-2' }), night(2, 'passed', azure)),
    );
    expect(lastPass(night(3, 'failed', { name: 'ci-3' }), history)).to.include('build-1 (ci-1');
  });

  it('tells a new failure from a standing one, with its builds and flips', async () => {
    const trend = async (name, ...statuses) => {
      const nights = statuses.map((status, nth) => night(nth, status));
      return judged(nights.pop(), await record(name, ...nights)).trend;
    };
    const [passed, failed, broken] = ['passed', 'failed', 'broken'];
    const sinceOne = {
      lastGoodBuild: 'build-0',
      lastGoodDate: '2026-03-01',
      firstBadBuild: 'build-1',
      firstBadDate: '2026-03-02',
      flips: 1,
    };
    expect(await trend('t1', passed, failed)).to.deep.equal({ standing: false, ...sinceOne });
    expect(await trend('t2', passed, failed, 'skipped', failed)).to.deep.equal({ standing: true, ...sinceOne });
    expect(await trend('t3', passed, broken, broken)).to.deep.equal({ standing: true, ...sinceOne });
    expect(await trend('t4', passed, broken, failed)).to.include({ standing: false, firstBadBuild: 'build-2' });
    expect(await trend('t5', passed, failed, passed, failed)).to.include({ lastGoodBuild: 'build-2', flips: 3 });
    expect(await trend('t6', failed)).to.deep.equal({
      standing: false,
      firstBadBuild: 'build-0',
      firstBadDate: '2026-03-01',
      flips: 0,
    });
    expect(await trend('t7', failed, passed)).to.equal(undefined);
  });

  it('keeps the trends of two clusters of one platform apart, and follows a bug from shard to shard', async () => {
    const upi = { name: 'upi' };
    const two = await record(
      'two',
      night(1, 'failed'),
      night(1, 'passed', { ...upi, startMs: t0 + day + 1 }),
      night(2, 'passed', upi),
    );
    expect(judged(night(3, 'failed'), two).trend).to.deep.equal({
      standing: true,
      firstBadBuild: 'build-1',
      firstBadDate: '2026-03-02',
      flips: 0,
    });
    const moved = await record('moved', night(1, 'passed', { name: 's1' }), night(2, 'failed', { name: 's2' }));
    expect(judged(night(3, 'failed', { name: 's1' }), moved).trend).to.include({
      standing: true,
      firstBadBuild: 'build-2',
    });
  });

  it('replaces the records of attempts with what they add up to', async () => {
    const [first, second] = [night(1, 'failed'), night(1, 'passed', { startMs: t0 + 1.1 * day })];
    const history = await record('attempts', first, second, together(first, second));
    expect(history.flatMap(({ checks }) => checks.map(({ status }) => status))).to.deep.equal(['failed']);
  });

  it('loses nothing when several save at once, and leaves nothing beside the file', async () => {
    const path = at('shared', 'file');
    await Promise.all([1, 2, 3, 4].map((nth) => saveHistory(path, night(nth, 'passed'))));
    expect(
      readHistory(path)
        .map(({ checks }) => checks[0]!.build)
        .join(),
    ).to.equal('build-1,build-2,build-3,build-4');
    expect(readdirSync(at('shared'))).to.deep.equal(['file']);
  });

  it('drops the oldest entries before the file is too large to read', async () => {
    await record('full', ...[1, 2, 3].map((nth) => night(nth, 'passed')));
    const limit = statSync(at('full')).size + 10;
    await saveHistory(at('full'), night(4, 'passed'), limit);
    expect(statSync(at('full')).size).to.be.at.most(limit);
    expect(
      readHistory(at('full'))
        .map(({ checks }) => checks[0]!.build)
        .join(),
    ).to.equal('build-2,build-3,build-4');
  });

  it('records a run once, also when it is reported again with a late one', async () => {
    const [early, late] = [night(1, 'passed'), night(1.1, 'passed', { name: 'azure' })];
    const history = await record('c', early, early, together(late, early));
    expect(history.map(({ checks }) => checks.length)).to.deep.equal([2]);
  });

  it('gives the longest of the last five passes as the duration of a check', async () => {
    const took = (durationMs, nth) => night(nth, 'passed', { checks: [check({ durationMs })] });
    await record('timed', ...[90, 10, 50, 20, 30, 40].map(took), night(7, 'broken'));
    expect([...(await pastDurations(at('timed')))]).to.deep.equal([[`BZ-1779348 ${check().title}`, 50]]);
    expect((await pastDurations(at('no', 'file'))).size).to.equal(0);
    writeFileSync(at('damaged'), '{');
    expect(await refusal(pastDurations(at('damaged')))).to.be.instanceOf(ReportUsageError);
  });

  it('drops the oldest entries beyond its limit', async () => {
    const [entry] = await record('d', night(1, 'passed'));
    writeFileSync(at('d'), JSON.stringify({ ...readJson(at('d')), history: Array(maxHistoryEntries).fill(entry) }));
    await saveHistory(at('d'), night(2, 'failed'));
    expect(readHistory(at('d'))).to.have.length(maxHistoryEntries);
    expect(readHistory(at('d')).at(-1)!.checks[0]!.build).to.equal('build-2');
  });

  it('leaves alone a file that is not a history, and writes nothing', async () => {
    const dir = await written(at('run'), run());
    const whole = read(fixture('history-v1.json'));
    for (const content of ['notes', '{"a":1}', read(dir, 'run.json'), whole.slice(0, 90)]) {
      writeFileSync(at('foreign'), content);
      const error = await refusal(mergeRuns([dir], { out: at('never'), required: [], history: at('foreign') }));
      expect(error).to.be.instanceOf(ReportUsageError);
      expect(read(at('foreign'))).to.equal(content);
    }
    for (const history of [dir, at('foreign', 'below'), at('never', 'verdict.json')]) {
      const error = await refusal(mergeRuns([dir], { out: at('never'), required: [], history }));
      expect(error).to.be.instanceOf(ReportUsageError);
    }
    expect(existsSync(at('never'))).to.equal(false);
  });

  it('reads a run folder and a history file of format version 1', async () => {
    copyFileSync(fixture('history-v1.json'), at('v1.json'));
    const result = await mergeRuns([fixture('run-v1')], { out: at('v1'), required: [], history: at('v1.json') });
    expect(result.run.problems).to.deep.equal([]);
    expect(result.run.checks[0]!.steps).to.have.length(3);
    expect(readJson(at('v1', 'verdict.json')).checks[0].lastPass).to.include('4.20.0-0.nightly-0');
    expect(read(at('v1', 'comments', 'BZ-1779348.md'))).to.include('Last passed on build 4.20.0-0.nightly-0');
    expect(readHistory(at('v1.json'))).to.have.length(2);
  });
});
