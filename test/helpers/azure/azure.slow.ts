import { expect } from 'chai';
import { leavingNoTrace, runOn, useLab } from '../../support/cli.ts';

describe('BZ-1703512, on a lab with the bug', () => {
  const lab = useLab({ profile: 'azure-vmss', faults: ['BZ-1703512'] });

  it('fails only while a model change is pending, and says so when it passes', async () => {
    const first = await leavingNoTrace(lab, () => runOn(lab, ['--bug', 'BZ-1703512', '--bug', 'BZ-1812354']));
    expect(first.exitCode, first.output).to.equal(1);
    const { reason, steps } = first.check('BZ-1703512');
    expect(reason).to.include('ss-compute-000002 went unready and rebooted').and.not.include('ss-master');
    const [{ rows }] = steps.flatMap(({ charts }) => charts);
    expect(rows[0].spans.map(({ state }) => state)).to.deep.equal(['ready', 'not ready', 'rebooted']);
    const log = steps
      .flatMap(({ attachments }) => attachments)
      .find(({ name }) => name.startsWith('Log of openshift-cloud-controller-manager/'));
    expect(log.content).to.include('UpdateInstances');
    expect(first.check('BZ-1812354').status).to.equal('skipped');
    expect(first.check('BZ-1812354').reason).to.include('not installed');

    const second = await runOn(lab, ['--bug', 'BZ-1703512']);
    expect(second.exitCode, second.output).to.equal(0);
    expect(second.check('BZ-1703512').notes[0]).to.include('not proof of the fix');
  });
});
