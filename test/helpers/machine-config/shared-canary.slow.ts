import { sharedCanarySuite } from './shared-canary.suite.ts';

sharedCanarySuite('BZ-1779348');
