import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { draft, example, polished } from '../support/adding-a-bug.ts';
import { reverify } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';

describe('the commands of docs/adding-a-bug.md that start labs', function () {
  this.timeout(labStartMs);

  it('lead from a transcript to a proven spec', async () => {
    const { cwd, file } = await draft();
    const run = await reverify(example('run'), { cwd });
    expect(run.exitCode, run.all).to.equal(0);

    writeFileSync(file, polished);
    const { exitCode, all } = await reverify(example('prove'), { cwd });
    expect([exitCode, all.includes('1 of 1 checks are proven')], all).to.deep.equal([0, true]);
  });
});
