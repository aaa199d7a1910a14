// reverify runs from its TypeScript source, in a checkout and when installed, so that a new spec needs no build.
import modules from 'node:module';
// Nearly every command needs these, and their hundreds of files load three times as fast before there is a hook.
import 'execa';
import 'mocha';
import 'yaml';
import 'zod';
import { resolve } from './resolve-specs.js';

if (modules.registerHooks) {
  // The tsconfig.json of whatever folder the user stands in must not change how our source compiles.
  (await import('tsx/esm/api')).register({ tsconfig: false });
} else {
  process.setSourceMapsEnabled(true);
  modules.register('./compile-cache.js', import.meta.url);
}

// Node 20 has only the first way to add a hook, and Node 26 deprecates it.
if (parseInt(process.versions.node) < 26) modules.register('./resolve-specs.js', import.meta.url);
else modules.registerHooks({ resolve });
