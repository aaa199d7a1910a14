import { join } from 'node:path';
import { expect } from 'chai';
import { leavingNoTrace, root, runOn, useLab } from '../../support/cli.ts';

describe("a stranger's specs on pools", () => {
  const lab = useLab({ workers: 2 });

  it('pass, and leave every node as it was', async () => {
    const files = ['test-1', 'test-2'].map((id) => join(root, `test/helpers/machine-config/pool-specs/${id}.spec.ts`));
    const run = await leavingNoTrace(lab, () =>
      runOn(
        lab,
        files.flatMap((file) => ['--spec', file]),
      ),
    );
    expect(
      run.verdict.checks.map(({ status }) => status),
      run.output,
    ).to.deep.equal(Array(4).fill('passed'));
    expect(run.verdict.restored).to.equal(true);
  });
});
