import { realProofSuite } from './proof.suite.ts';

realProofSuite(['BZ-1779348']);
