import { expect } from 'chai';
import type { Lab } from '../../../lab/index.ts';
import { leavingNoTrace, runOn } from '../../support/cli.ts';

export function machineApiSuite(lab: Lab) {
  describe('the Machine API on a UPI cluster', () => {
    it("is broken by a wrong subnet, with the Machine's error and the operator's log, and skips what is for others", async () => {
      const bugs = ['BZ-1697968', 'BZ-1880443', 'BZ-2109258', 'HIVE-2279'].flatMap((id) => ['--bug', id]);
      const env = { REVERIFY_AWS_MACHINE_SET_SUBNET: 'nowhere', REVERIFY_DEADLINES_MACHINE: '1h' };
      const { exitCode, run, output } = await leavingNoTrace(lab, () => runOn(lab, bugs, env));
      expect(exitCode, output).to.equal(3);

      const outcomes = (id: string) =>
        run.checks
          .filter(({ bug }) => bug === id)
          .map(({ status, reason }) => `${status}: ${reason}`)
          .join('\n');
      expect(outcomes('BZ-1697968')).to.match(
        /^passed: \npassed: \nbroken: .*no subnet IDs were found.*Check the settings/,
      );
      expect(outcomes('BZ-2109258')).to.equal('skipped: This cluster has no MachineSet with Linux workers to copy.');
      for (const id of ['BZ-1880443', 'HIVE-2279']) expect(outcomes(id)).to.match(/^skipped: No Hive hub is given/);

      const { steps } = run.checks.find(({ status }) => status === 'broken');
      const log = steps.flatMap(({ attachments }) => attachments).find(({ name }) => name.startsWith('Log of'));
      expect(log.content).to.include('failed to create machine');
      expect(steps.flatMap(({ charts }) => charts)).to.have.length(1);
    });
  });
}
