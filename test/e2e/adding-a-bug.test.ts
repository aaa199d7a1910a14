import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { split } from 'shlex';
import { leavingNoTrace, reverify, root, runOn, scratch, useLab } from '../support/cli.ts';
import { ownSpec } from '../support/running.ts';

const page = readFileSync(join(root, 'docs/adding-a-bug.md'), 'utf8');
const blocks = (language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map((match) => match[1]);

describe('docs/adding-a-bug.md', () => {
  const [spec, tour] = blocks('ts');

  it('leads from a skeleton to a proven spec', async () => {
    const cwd = scratch();
    const [create, prove] = blocks('sh').map((line) => split(line).slice(2));
    expect((await reverify(create, { cwd })).exitCode).to.equal(0);
    writeFileSync(join(cwd, prove[2]), spec, { flag: 'r+' });
    const { exitCode, all } = await reverify(prove, { cwd });
    expect([exitCode, all.includes('1 of 1 checks are proven')], all).to.deep.equal([0, true]);
  });

  describe('on kinds that have no helper', () => {
    const lab = useLab({ workers: 1 });

    it('has an example that passes, with the true exit code and output of a command on a node', async () => {
      const run = await leavingNoTrace(lab, () => runOn(lab, ownSpec(tour)));
      expect(run.exitCode, run.output).to.equal(0);
    });
  });
});
