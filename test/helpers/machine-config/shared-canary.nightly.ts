import { sharedCanarySuite } from './shared-canary.suite.ts';

sharedCanarySuite('BZ-1946513');
sharedCanarySuite('OCPBUGS-2079');
