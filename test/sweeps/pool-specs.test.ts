import { join } from 'node:path';
import { expect } from 'chai';
import { leavingNoTrace, root, runOn, useLab } from '../support/cli.ts';

describe("a stranger's specs on pools", () => {
  const lab = useLab({ workers: 2 });

  it('pass, and leave every node as it was', async () => {
    // A simulated kubelet withholds no storage, so OCPBUGS-2079 is in test/real-nodes/.
    const files = ['ocpbugs-31710', 'bz-2041814', 'test-1'].map((id) =>
      join(root, `test/sweeps/pool-specs/${id}.spec.ts`),
    );
    const run = await leavingNoTrace(lab, () =>
      runOn(
        lab,
        files.flatMap((file) => ['--spec', file]),
      ),
    );
    expect(
      run.verdict.checks.map(({ status }) => status),
      run.output,
    ).to.deep.equal(Array(5).fill('passed'));
    expect(run.verdict.restored).to.equal(true);
  });
});
