import { useLab } from '../support/cli.ts';
import { machineApiSuite } from '../helpers/machine-api/machine-api.suite.ts';
import { maintenanceSuite } from '../helpers/maintenance/maintenance.suite.ts';
import { identitySuite } from '../core/cluster/same-as-oc.suite.ts';

describe('on a lab with three workers', () => {
  const lab = useLab();
  // The last leaves a node in someone else's maintenance.
  for (const suite of [identitySuite, machineApiSuite, maintenanceSuite]) suite(lab);
});
