import { useLab } from '../support/cli.ts';
import { interruptionSuite } from '../core/run/interruption.suite.ts';

describe('on a lab with two workers', () => {
  const lab = useLab({ workers: 2 });
  interruptionSuite(lab);
});
