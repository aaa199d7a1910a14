import { useLab } from '../support/cli.ts';
import { addingABugSuite } from './adding-a-bug.suite.ts';
import { clusterRoleSuite } from './cluster-role.suite.ts';
import { ocSuite } from './oc.suite.ts';

describe('on an ordinary lab', () => {
  const lab = useLab();
  // The last leaves someone else's objects.
  for (const suite of [clusterRoleSuite, addingABugSuite, ocSuite]) suite(lab);
});
