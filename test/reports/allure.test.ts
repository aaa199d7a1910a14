import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { allureResults, allureResultsOf } from '../../reports/allure/results.ts';
import { mergeRuns } from '../../reports/index.ts';
import * as samples from './samples.ts';

const { allureResultsIn, check, kubeletBug, kubeletCheck, read, run, written } = samples;

describe('Allure results', () => {
  const at = samples.scratch();

  it('show link, steps, comparisons, commands and charts', async () => {
    const dir = await written(at('full'), run({ checks: [kubeletCheck(3, 1)] }));
    const [result] = allureResultsIn(dir);
    expect(result.links).to.deep.equal([{ type: 'issue', name: kubeletBug.id, url: kubeletBug.link }]);
    expect(result.labels).to.deep.include({ name: 'component', value: kubeletBug.component });
    expect(result.statusDetails).to.include({ expected: '0,2', actual: '(missing)' });
    expect(result.steps[1].stop - result.steps[1].start).to.equal(13 * samples.minute);
    const node = result.steps[2].steps[1];
    expect(node.steps[0].parameters.map(({ value }) => value)).to.deep.equal(['0,2', '(missing)']);
    const contents = [...node.attachments, ...result.attachments].map(({ source }) =>
      read(dir, 'allure-results', source),
    );
    expect(contents[0]).to.match(/^# ran:\noc debug/);
    expect(contents[1]).to.include('maxPods');
    expect(contents[2]).to.match(/^<svg/);
    expect(contents[3].match(/^oc \w+/gm)).to.deep.equal(['oc label', 'oc debug', 'oc debug', 'oc debug']);
  });

  it('fold 250 nodes without losing one or hiding the failure', async () => {
    const [result] = allureResultsIn(await written(at('big'), run({ checks: [kubeletCheck(250, 100)] })));
    const nodes = result.steps[2].steps;
    expect(nodes).to.have.length(8);
    expect(nodes[3].steps).to.have.length(243);
    expect(nodes[4].status).to.equal('failed');
  });

  it('give each use of an attachment a file of its own, also in retries', () => {
    const result = samples.badNightly(20);
    for (const each of result.checks.flatMap((each) => [each, ...(each.attempts ?? [])]))
      each.steps = kubeletCheck(3).steps;
    const { results, attachments } = allureResults(result, () => undefined);
    const sourcesIn = (parent) => [
      ...parent.attachments.map(({ source }) => source),
      ...parent.steps.flatMap(sourcesIn),
    ];
    const sources = [...results.values()].flatMap(sourcesIn);
    expect(sources.length).to.be.above(500);
    expect(sources.sort()).to.deep.equal([...attachments.keys()].sort());
  });

  it('keep their history id from build to build', async () => {
    const [first] = allureResultsIn(await written(at('1'), run()));
    const [second] = allureResultsIn(await written(at('2'), run({ version: 'next', startMs: 5 })));
    expect(second.historyId).to.be.a('string').and.equal(first.historyId);
  });

  it('link only to the web', async () => {
    const bugs = [{ ...kubeletBug, link: 'javascript:alert(1)' }];
    expect(allureResultsIn(await written(at('link'), run({ bugs })))[0].links).to.deep.equal([]);
  });

  it('give two checks with one title a result each', async () => {
    const results = allureResultsIn(
      await written(at('twins'), run({ checks: [check({ status: 'failed' }), check()] })),
    );
    expect(new Set(results.map(({ testCaseId }) => testCaseId)).size).to.equal(2);
  });

  it('name commands after their step', async () => {
    const [result] = allureResultsIn(await written(at('names'), run({ checks: [kubeletCheck(1)] })));
    expect(result.steps[0].attachments[0].name).to.equal('Commands: Label the pool');
  });

  it('hold each attempt once, and end with what the attempts add up to', async () => {
    const results = allureResultsIn(await written(at('attempts'), samples.badNightly(20)));
    const statusesOf = (bug) =>
      results
        .filter(({ fullName, parameters }) => fullName.startsWith(bug) && parameters[0].value === 'aws')
        .sort((a, b) => a.start - b.start)
        .map(({ status, statusDetails }) => (statusDetails.flaky ? `${status}, flaky` : status));
    expect(statusesOf('OCPBUGS-1003')).to.deep.equal(['broken', 'passed']);
    expect(statusesOf('OCPBUGS-1001')).to.deep.equal(['failed', 'passed', 'failed, flaky']);
  });

  it('can be made for one check without the others', () => {
    const result = samples.badNightly(20);
    const all = allureResults(result, () => undefined);
    const one = allureResultsOf(result.checks[10]!, { ...result, checks: [] }, () => undefined);
    expect([...one.results.values()]).to.deep.equal([all.results.get(result.checks[10]!)]);
    expect(one.attachments).to.deep.equal(all.attachments);
  });

  describe('from allure-mocha', () => {
    const named = (dir, title) => allureResultsIn(dir).find(({ name }) => name === title);

    before(async () => {
      writeFileSync(at('plan.json'), JSON.stringify({ version: '1.0', tests: [{ selector: 'something else' }] }));
      const env = { ALLURE_TESTPLAN_PATH: at('plan.json') };
      await execa('node', [samples.program('mocha-run.js'), at('mocha')], { env, cwd: at() });
    });

    function expectAdditions(dir) {
      const result = named(dir, 'passes in mocha');
      const labels = result.labels.map(({ name, value }) => `${name}=${value}`);
      expect(labels).to.include.members(['owner=qa', 'framework=mocha']).and.have.length(new Set(labels).size);
      expect(labels.join()).not.to.match(/host=|thread=|fallback/i);
      expect(result.steps).to.have.length(1);
      const [extra, own] = result.steps[0].steps;
      expect(own.name).to.equal('own step');
      const contents = [extra, own.steps[0]].map(({ attachments }) =>
        read(dir, 'allure-results', attachments[0].source),
      );
      expect(contents).to.deep.equal(['by hand', 'inside']);
    }

    it('are corrected from the run result, one a check', () => {
      const seen = allureResultsIn(at('mocha')).map(
        (each) => `${each.name}: ${each.status}, ${each.statusDetails.message}`,
      );
      expect(seen).to.have.members([
        'passes in mocha: broken, Cleanup failed.',
        'skips: skipped, Needs Azure.',
        'is never reached: broken, Has not run.',
      ]);
    });

    it('keep what the spec added, although a test plan would have dropped it', () => expectAdditions(at('mocha')));

    it('mask the secrets in it, and leave what is not text', () => {
      const folder = at('mocha', 'allure-results');
      const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
      expect(files).to.include.members(['token: [redacted]', '\x89\xff\x00']);
      expect(files.join()).to.include('token=[redacted]').and.include('password: [redacted]').and.not.include('sesame');
    });

    it('keep it through a merge, which also does without them', async () => {
      await mergeRuns([at('mocha')], { out: at('merged'), required: [] });
      expectAdditions(at('merged'));
      rmSync(at('mocha', 'allure-results'), { recursive: true });
      await mergeRuns([at('mocha')], { out: at('merged'), required: [] });
      expect(allureResultsIn(at('merged'))).to.have.length(3);
    });
  });
});
