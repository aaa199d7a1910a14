import { labStartMs } from '../support/lab.ts';
import { expectProven, sample } from '../support/whole-suite.ts';

describe('one bug of each component', function () {
  this.timeout(labStartMs);

  it('is proven against its bug', () => expectProven(sample));
});
