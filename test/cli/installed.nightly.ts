import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { extract } from 'tar';
import { scratch } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { filesIn, installedSuite, pack } from './installed.suite.ts';

describe('the package, installed from a git URL', function () {
  this.timeout(labStartMs);
  const project = scratch();
  let repository: string;
  installedSuite(project, (given) => `git+${pathToFileURL((repository = given))}`);

  it('has the same files as a tarball', async () => {
    const cwd = scratch();
    await extract({ file: await pack(repository), cwd, strip: 1 });
    expect(filesIn(join(project, 'node_modules/reverify'))).to.deep.equal(filesIn(cwd));
  });
});
