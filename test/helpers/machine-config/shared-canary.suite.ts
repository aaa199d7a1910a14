import { expect } from 'chai';
import { leavingNoTrace, runOn, useLab } from '../../support/cli.ts';
import { witnessNodes } from '../../support/witness.ts';

const riders = ['BZ-1779348', 'BZ-1946513', 'OCPBUGS-2079'];
const needsBothWorkers = 'K8S-113787';

export function sharedCanarySuite(fault: string) {
  // With BZ-1946513 no reservation at all reaches the kubelet, that of storage included.
  const failing = fault === 'BZ-1946513' ? [fault, 'OCPBUGS-2079'] : [fault];

  describe(`a shared canary on a lab with ${fault}`, () => {
    const lab = useLab({ faults: [fault], workers: 2 });

    it('blames only what fails again on a canary of its own', async () => {
      using witness = await witnessNodes(lab);
      const run = await leavingNoTrace(lab, () =>
        runOn(
          lab,
          [...riders, needsBothWorkers].flatMap((id) => ['--bug', id]),
        ),
      );
      expect(
        riders.map((id) => run.check(id).status),
        run.output,
      ).to.deep.equal(riders.map((id) => (failing.includes(id) ? 'failed' : 'passed')));
      expect(run.check(needsBothWorkers).status, run.output).to.equal('passed');
      expect(run.check(fault).notes.join()).to.include(
        'It was run alone, after it had failed while sharing its set-up',
      );
      expect([run.exitCode, witness.seen.mostOut, run.run.warnings]).to.deep.equal([1, 1, []]);
      expect(witness.seen.reboots).to.be.within(2, 2 + 2 * failing.length);
    });
  });
}
