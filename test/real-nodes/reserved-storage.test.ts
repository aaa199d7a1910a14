import { join } from 'node:path';
import { expect } from 'chai';
import { root, runOn, useLab } from '../support/cli.ts';

describe('a spec on reserved storage', () => {
  const lab = useLab({ nodes: 'real', workers: 1 });

  it("finds the reservation in a real kubelet's allocatable", async () => {
    const run = await runOn(lab, ['--spec', join(root, 'test/real-nodes/programs/ocpbugs-2079.spec.ts')]);
    expect([run.exitCode, run.check('OCPBUGS-2079').status], run.output).to.deep.equal([0, 'passed']);
  });
});
