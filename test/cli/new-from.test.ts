import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { reverify, scratch } from '../support/cli.ts';

describe('reverify new --from', () => {
  async function create(content: string | Buffer) {
    const cwd = scratch();
    writeFileSync(join(cwd, 'pasted.txt'), content);
    return { ...(await reverify(['new', 'k8s-1', '--component', 'Team', '--from', 'pasted.txt'], { cwd })), cwd };
  }

  it('reads a file as PowerShell saves it, and lists what it could not translate', async () => {
    const { exitCode, all, cwd } = await create(Buffer.from('\ufeff$ oc get a\r\n$ oc get b | wc\r\n', 'utf16le'));
    expect(exitCode, all).to.equal(0);
    expect(all).to.include('It replays 1 command, and reports broken').and.include('Line 2: it uses a pipe.');
    expect(readFileSync(join(cwd, 'specs/team/k8s-1.spec.ts'), 'utf8')).to.include("bug('K8S-1'");
  });

  for (const [content, cause] of [
    ['Only words.', 'Cannot use the transcript pasted.txt: it has no oc command'],
    ['$ oc get a\n'.repeat(100_000), 'Cannot read the transcript pasted.txt: it is larger than 1 MiB'],
  ]) {
    it(`writes nothing when it says "${cause}"`, async () => {
      const { exitCode, all, cwd } = await create(content);
      expect([exitCode, all.includes(cause), readdirSync(cwd)], all).to.deep.equal([2, true, ['pasted.txt']]);
    });
  }
});
