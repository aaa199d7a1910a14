import { useLab } from '../support/cli.ts';
import { draftsSuite } from '../cli/draft/drafts.suite.ts';
import { addingABugSuite } from '../docs/adding-a-bug.suite.ts';
import { clusterRoleSuite } from '../docs/cluster-role.suite.ts';
import { markdownSuite } from '../core/markdown/markdown.suite.ts';
import { redMorningSuite } from '../core/run/red-morning.suite.ts';
import { ocSuite } from '../core/cluster/oc.suite.ts';

describe('on an ordinary lab', () => {
  const lab = useLab();
  // The last leaves someone else's objects.
  for (const suite of [clusterRoleSuite, redMorningSuite, markdownSuite, draftsSuite, addingABugSuite, ocSuite])
    suite(lab);
});
