// The fixtures were written by the last release that had this format: each folder's run.json, and the verdict that it came to.
import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { conclude } from '../../core/scenario/verdict.ts';
import { bugComment } from '../../reports/comment.ts';
import { readRun } from '../../reports/index.ts';
import { combine } from '../../reports/merge/combine.ts';
import { verdictFile } from '../../reports/verdict-file.ts';
import { fixture, readJson } from './samples.ts';

const open = (name) => readRun(fixture(`released/${name}`));
const verdictOf = (name) => readJson(fixture(`released/${name}`), 'verdict.json');
const merged = async (...names) =>
  combine(await Promise.all(names.map(async (dir) => ({ dir, run: await open(dir) }))), [], []).run;

describe('run folders of format version 1', () => {
  for (const name of readdirSync(fixture('released'))) {
    it(`give the verdict that they gave: ${name}`, async () => {
      const now = JSON.parse(verdictFile(await open(name)));
      expect(now).to.deep.equal({ ...verdictOf(name), permanentChanges: [] });
    });
  }

  it('merge as they did', async () => {
    for (const [name, inputs] of Object.entries({
      mended: ['interrupted', 'killed', 'locked', 'late', 'passed'],
      'merged-interrupted': ['interrupted', 'late'],
    })) {
      const { exitCode, reasons, restored, bugs } = verdictOf(name);
      expect(JSON.parse(verdictFile(await merged(...inputs))), name).to.deep.include({
        exitCode,
        reasons,
        restored,
        bugs,
      });
    }
  });

  it('are completed by a later attempt, unless a run is missing', async () => {
    const exitOf = async (name) => conclude(await merged(name, 'passed')).exitCode;
    expect(await Promise.all(['merged-interrupted', 'refused', 'missing'].map(exitOf))).to.deep.equal([0, 3, 3]);
  });

  it('get a kind for each problem', async () => {
    const kindsIn = async (name) => (await open(name)).problems.map(({ kind }) => kind).join();
    expect(await Promise.all(['late', 'locked', 'refused', 'escaped', 'missing'].map(kindsIn))).to.deep.equal([
      'incomplete',
      'incomplete',
      'incomplete',
      'other',
      'missing-run',
    ]);
  });

  it("tell the spec's step Clean up from reverify's", async () => {
    const run = await open('passed');
    expect(run.checks[0]!.steps.slice(-2).map(({ name, role }) => [name, role])).to.deep.equal([
      ['Clean up', undefined],
      ['Clean up', 'cleanup'],
    ]);
    expect(bugComment(conclude(run).bugs[0]!, run))
      .to.include('oc delete configmap a')
      .and.not.include('oc delete namespace');
  });
});
