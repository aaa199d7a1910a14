import { expect } from 'chai';
import type { Lab } from '../../../lab/index.ts';
import { leavingNoTrace, runOn } from '../../support/cli.ts';
import { oc, ocCreate } from '../../support/lab.ts';

export function maintenanceSuite(lab: Lab) {
  describe('node maintenance, on a lab', () => {
    it('passes through a lost later refresh, and reports the gap', async () => {
      const { exitCode, output, check } = await leavingNoTrace(lab, () =>
        runOn(lab, ['--bug', 'BZ-1812354'], { REVERIFY_MAINTENANCE_OBSERVE_FOR: '13s' }),
      );
      expect(exitCode, output).to.equal(0);
      const stepNamed = (wanted: string) => check('BZ-1812354').steps.find(({ name }) => name === wanted);
      expect(stepNamed('Observe later refreshes').notes[0]).to.include('not judged');
      const { notes, charts, attachments } = stepNamed('The maintenance succeeds');
      expect(Number(/longest gap .* was ([\d.]+)s/.exec(notes[0])[1])).to.be.above(12);
      expect(charts[0].series.map(({ points }) => [...new Set(points.map(({ value }) => value))])).to.deep.equal([
        [0, 50, 100],
        [0, 50, 100],
      ]);
      expect(attachments[0].excerpt).to.match(/Running +50% +1 of 2 +holder-/);
    });

    it('is broken beside another maintenance, which it leaves alone, and skips the Azure check', async () => {
      const nodeName = await oc(lab, ['get', 'nodes', '-o', 'jsonpath={.items[0].metadata.name}']);
      const kind = { apiVersion: 'nodemaintenance.medik8s.io/v1beta1', kind: 'NodeMaintenance' };
      await ocCreate(lab, { ...kind, metadata: { name: 'theirs' }, spec: { nodeName } });
      await oc(lab, ['wait', 'nodemaintenance/theirs', '--for=jsonpath={.status.phase}=Succeeded']);

      const { exitCode, check } = await leavingNoTrace(lab, () =>
        runOn(lab, ['--bug', 'BZ-1812354', '--bug', 'NMO-34', '--bug', 'BZ-1703512']),
      );
      expect(exitCode).to.equal(3);
      for (const bug of ['BZ-1812354', 'NMO-34']) {
        expect(check(bug).status).to.equal('broken');
        expect(check(bug).reason).to.include(`NodeMaintenance theirs on ${nodeName}`);
      }
      expect(check('BZ-1703512')).to.include({
        status: 'skipped',
        reason: 'This cluster is on AWS, not on Azure scale sets.',
      });
    });
  });
}
