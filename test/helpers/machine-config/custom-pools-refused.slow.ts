import { expect } from 'chai';
import { leavingNoTrace, runOn, useLab } from '../../support/cli.ts';
import { withNested } from '../../../reports/run-facts.ts';

describe('a 4.3 build that has BZ-1779348', () => {
  const lab = useLab({ era: '4.3', faults: ['BZ-1779348'], workers: 1 });

  it('skips the canary before any reboot, and advises the masters', async () => {
    const run = await leavingNoTrace(lab, () => runOn(lab, ['--bug', 'BZ-1779348']));
    const check = run.check('BZ-1779348');
    expect(`${check.status}: ${check.reason}`, run.output).to.match(/^skipped: .*failed to read dir.*--pool master/);
    expect(withNested(check).map((step: any) => step.name)).not.to.include('Wait for the rolling update');
  });
});
