// reverify runs from its TypeScript source, in a checkout and when installed, so that a new spec needs no build.
import modules from 'node:module';
// Nearly every command needs these, and their hundreds of files load three times as fast before there is a hook.
import 'execa';
import 'yaml';
import 'zod';
import { register } from 'tsx/esm/api';
import { resolve } from './resolve-specs.js';

// The tsconfig.json of whatever folder the user stands in must not change how our source compiles.
register({ tsconfig: false });

// Node 20 has only the first way to add a hook, and Node 26 deprecates it.
if (parseInt(process.versions.node) < 26) modules.register('./resolve-specs.js', import.meta.url);
else modules.registerHooks({ resolve });
