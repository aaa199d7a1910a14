import { basename, join } from 'node:path';
import { expect } from 'chai';
import { releasedFolder, releasedSpecs } from '../api/entries.ts';
import { resultsIn, reverify, scratch } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';

describe('the specs of release 0.1.0', function () {
  this.timeout(labStartMs + 10 * 60_000);

  it('all pass unchanged on the labs', async () => {
    const out = scratch();
    const { exitCode, all } = await reverify(['run', '--lab', '--spec', join(releasedFolder, 'specs'), '--out', out]);

    expect(exitCode, all).to.equal(0);
    const { verdict } = resultsIn(out);
    const ids = releasedSpecs().map((file) => basename(file, '.spec.ts').toUpperCase());
    expect(ids).to.have.length(12);
    expect(
      verdict.bugs.map(({ id, status }) => `${id} ${status}`),
      all,
    ).to.have.members(ids.map((id) => `${id} passed`));
    expect(verdict.restored).to.equal(true);
  });
});
