// reverify runs from its TypeScript source, in a checkout and when installed, so that a new spec needs no build.
import { register as registerHooks } from 'node:module';
import { register } from 'tsx/esm/api';

// The tsconfig.json of whatever folder the user stands in must not change how our source compiles.
register({ tsconfig: false });
registerHooks('./resolve-specs.js', import.meta.url);
