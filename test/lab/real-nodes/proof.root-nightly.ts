import { realProofSuite } from './proof.suite.ts';

realProofSuite(['BZ-1812354', 'BZ-1946513', 'OCPBUGS-2079']);
