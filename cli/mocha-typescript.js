import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import './load-typescript.js';

/**
 * Mocha loads a file with require(), which bypasses the TypeScript loader, and awaits what it gets. So require() of
 * a TypeScript file gives the promise of `load`.
 */
export function loadTypeScriptWith(load) {
  const { extensions } = createRequire(import.meta.url);
  for (const ending of ['.ts', '.mts', '.md'])
    extensions[ending] = (module, file) => void (module.exports = load(file));
}

loadTypeScriptWith((file) => import(pathToFileURL(file).href));
