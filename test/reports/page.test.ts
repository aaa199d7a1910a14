import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { execa, execaSync } from 'execa';
import { conclude } from '../../core/scenario/verdict.ts';
import { firstScreen } from '../../reports/page/first-screen/screen.ts';
import { allureSource, badNightly, check, fixture, nightly, problem, program, read, run, scratch } from './samples.ts';

describe('the first screen', () => {
  const sourceOf = (result) => firstScreen(result, conclude(result), new Map()).source;
  const textOf = (result) =>
    sourceOf(result)
      .replace(/<[^>]*>/g, '')
      .replace(/\s+/g, ' ');

  it('says what keeps a run from standing for one real build', () => {
    const warnings = ['x'.repeat(1000)];
    const problems = [problem('BZ-2 left objects behind.')];
    const checks = [check({ bug: 'BZ-2', status: 'broken' })];
    const text = textOf(
      run({ version: '4.20.0-lab', restored: false, required: ['BZ-9'], warnings, problems, checks }),
    );
    const told = ['Inconclusive', 'operators were models', 'Not restored', 'BZ-9 is required but was not run.'];
    for (const sentence of [...told, ...warnings, problems[0]!.text]) expect(text).to.include(sentence);
  });

  it('names the clusters in its header, and says if their builds differ', () => {
    const result = { ...nightly(3), merged: true };
    result.clusters[1]!.version = 'next';
    expect(textOf(result)).to.match(/Clusters aws, azure.{1,5}openstack.*different builds: .* next on azure/);
  });

  it('gives the reason for a bug that passed nowhere, and a card if it is required', () => {
    const checks = ['BZ-1', 'BZ-2', 'BZ-3'].map((bug) => check({ bug, status: 'skipped', reason: 'Needs Azure.' }));
    expect(textOf(run({ checks, required: ['BZ-3'] }))).to.match(
      /Needs attention ?BZ-3 .* required .*Needs Azure\..*not verified on any cluster ?Needs Azure\. 2 bugs/,
    );
  });

  it('keeps the attempts of a check that passed in the end', () => {
    expect(textOf(badNightly(20))).to.match(
      /OCPBUGS-1003 .{1,60}run again.{1,150}Attempt 1 on aws broken .{1,30}The API did not answer\. ?Attempt 2 on aws passed/,
    );
  });

  it('gives 100 bugs that broke for one reason one card', () => {
    const result = nightly(100);
    for (const each of result.checks) Object.assign(each, { status: 'broken', reason: 'It is unreachable.' });
    expect(sourceOf(result).match(/<article/g)).to.have.length(1);
    expect(textOf(result)).to.include('100 bugs could not be verified, for one reason It is unreachable.');
  });

  it('counts clusters where there are too many to name', () => {
    const runs = Array.from({ length: 200 }, (_, nth) =>
      run({ name: `c${nth}`, checks: [check({ status: nth < 20 ? 'skipped' : 'passed' })] }),
    );
    const merged = {
      ...run(),
      clusters: runs.flatMap((each) => each.clusters),
      checks: runs.flatMap((each) => each.checks),
    };
    expect(textOf(merged)).to.include('✓ 180 clusters– 20 clusters');
  });
});

describe('generating the page', () => {
  const at = scratch();

  it('survives Ctrl-C, ignores its surroundings and leaves nothing behind', async () => {
    mkdirSync(at('tmp'));
    writeFileSync(at('allurerc.mjs'), 'throw new Error("not ours")');
    copyFileSync(fixture('history-v1.json'), at('history.json'));
    execaSync('git', ['init', '--quiet'], { cwd: at() });
    execaSync('git', ['remote', 'add', 'origin', 'https://github.com/some-team/some-repo.git'], { cwd: at() });
    const env = { HOME: at('no-home'), TMPDIR: at('tmp'), GITHUB_ACTIONS: 'true', GITHUB_WORKFLOW: 'some-job' };
    const child = execa('node', [program('interrupted-run.js')], { cwd: at(), env, detached: true, timeout: 120_000 });
    const lines = createInterface(child.stdout);
    await once(lines, 'line');
    const pressing = setInterval(() => process.kill(-child.pid!, 'SIGINT'), 20);
    try {
      await Promise.race([once(lines, 'line'), child]);
    } finally {
      clearInterval(pressing);
    }
    child.stdin.end();
    await child;

    const page = read(at('run', 'reverify-summary.html'));
    expect(/Interrupted by SIGINT.*/.test(page)).to.equal(true);
    expect(/Not restored|some-job|some-repo|googletagmanager/.exec(page + allureSource(page))?.[0]).to.equal(undefined);
    expect(readdirSync(at('merged'))).to.include('reverify-summary.html');
    expect(readdirSync(at())).to.have.members(['.git', 'tmp', 'allurerc.mjs', 'history.json', 'run', 'merged']);
    // The TypeScript loader keeps its cache there.
    expect(readdirSync(at('tmp')).filter((name) => !name.startsWith('tsx-'))).to.deep.equal([]);
  });
});
