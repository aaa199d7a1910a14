import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { UsageError } from '../../../core/scenario/outcomes.ts';
import { readTextFile } from '../../../core/settings/text-file.ts';
import { scratch } from '../../support/cli.ts';

describe('a size limit', () => {
  it('is exact', () => {
    const path = join(scratch(), 'file');
    writeFileSync(path, 'a'.repeat(2 ** 20));
    expect(readTextFile(path, 'file', 1)).to.have.length(2 ** 20);
    writeFileSync(path, 'a', { flag: 'a' });
    expect(() => readTextFile(path, 'file', 1)).to.throw(UsageError, /larger than 1 MiB/);
  });

  it('holds for a device that never ends', () => {
    expect(() => readTextFile('/dev/zero', 'file', 1)).to.throw(UsageError, /larger than 1 MiB/);
  });

  it('lets a small pipe through, though it comes in pieces', async () => {
    const path = join(scratch(), 'pipe');
    await execa('mkfifo', [path]);
    const writer = execa('sh', ['-c', '{ echo one; sleep 0.1; echo two; } > "$0"', path]);
    expect(readTextFile(path, 'file', 1)).to.equal('one\ntwo\n');
    await writer;
  });
});
