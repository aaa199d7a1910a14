import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, resultsIn, root, scratch } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { processesUnder } from '../support/processes.ts';

describe('run --lab', function () {
  this.timeout(labStartMs + 10 * 60_000);

  it('stops its labs and writes its reports on Ctrl-C', async () => {
    const [out, TMPDIR] = [scratch(), scratch()];
    const args = [
      join(root, 'cli/reverify.js'),
      'run',
      '--lab',
      '--verbose',
      '--profile',
      'aws-upi',
      '--bug',
      'BZ-1779348',
      '--out',
      out,
    ];
    const child = execa(process.execPath, args, {
      env: cleanEnv({ TMPDIR }),
      extendEnv: false,
      detached: true,
      all: true,
      reject: false,
    });
    // As a terminal does: to the whole process group.
    child.stdout.on(
      'data',
      (chunk) => String(chunk).includes('Wait for the rolling update') && process.kill(-child.pid, 'SIGINT'),
    );
    const { exitCode, all } = await child;

    expect([exitCode, resultsIn(out).verdict?.exitCode, resultsIn(out).verdict?.restored], all).to.deep.equal([
      130,
      130,
      true,
    ]);
    expect(readdirSync(out)).to.include('reverify-summary.html');
    expect([
      await processesUnder(TMPDIR),
      readdirSync(TMPDIR).filter((name) => name.startsWith('reverify')),
    ]).to.deep.equal([[], []]);
  });
});
