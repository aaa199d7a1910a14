import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { blocks, example, markdownSpecs, saved } from '../support/adding-a-bug.ts';
import { noPage, reverify } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';

describe('the commands of docs/adding-a-bug.md that start labs', function () {
  this.timeout(labStartMs);
  const [first, second] = markdownSpecs;

  it('lead from bare commands to a proven spec', async () => {
    const bare = first.replace(/^\S+ (created|labeled)\n/gm, '');
    expect(bare).to.not.equal(first);
    const { cwd, file } = saved(bare);
    const recorded = await reverify(example('record'), { cwd });
    expect([recorded.exitCode, readFileSync(file, 'utf8')], recorded.all).to.deep.equal([0, first]);

    const { exitCode, all } = await reverify(example('prove'), { cwd });
    expect([exitCode, all.includes('1 of 1 checks are proven')], all).to.deep.equal([0, true]);
  });

  it('show the difference that the page shows, where the bug is present', async () => {
    const env = { ...noPage, REVERIFY_DEADLINES_CONFIG_RETRY: '2s' };
    const { exitCode, all } = await reverify([...example('run'), '--fault', 'BZ-1841358'], { ...saved(first), env });
    const squeezed = (text: string) => text.replace(/\s+/g, ' ');
    expect(exitCode, all).to.equal(1);
    expect(squeezed(all)).to.include(squeezed(blocks('text')[0]));
  });

  it('prove BZ-1779348 almost as it was typed', async () => {
    const { exitCode, all } = await reverify(['prove', '--spec', saved(second).file]);
    expect([exitCode, all.includes('1 of 1 checks are proven')], all).to.deep.equal([0, true]);
  });
});
