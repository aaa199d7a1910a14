import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import './load-typescript.js';

// Mocha tries require() before import(). That bypasses the TypeScript loader and masks the real error of a bad file.
const files = createRequire(import.meta.url)('mocha/lib/nodejs/esm-utils.cjs');
const { loadFilesAsync, requireOrImport } = files;
files.loadFilesAsync = (...args) => {
  files.requireOrImport = (file) => import(pathToFileURL(file).href);
  return loadFilesAsync(...args).finally(() => (files.requireOrImport = requireOrImport));
};
