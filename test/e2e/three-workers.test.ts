import { useLab } from '../support/cli.ts';
import { addingABugSuite } from './adding-a-bug.suite.ts';
import { machineApiSuite } from './machine-api.suite.ts';
import { maintenanceSuite } from './maintenance.suite.ts';
import { ocSuite } from './oc.suite.ts';
import { identitySuite } from './same-as-oc.suite.ts';

describe('on a lab with three workers', () => {
  const lab = useLab();
  // The last leaves a node in someone else's maintenance.
  for (const suite of [identitySuite, machineApiSuite, addingABugSuite, ocSuite, maintenanceSuite]) suite(lab);
});
