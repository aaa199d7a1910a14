import { labStartMs } from '../support/lab.ts';
import { bugs, expectProven } from '../support/whole-suite.ts';

// A proof with a lab's fault is in test/docs/adding-a-bug.slow.ts, and the nightly tests prove every bug.
describe('a bug of Kubernetes', function () {
  this.timeout(labStartMs);

  it('is proven against a release that has it', () => expectProven(bugs.filter(({ id }) => id === 'BZ-1854434')));
});
