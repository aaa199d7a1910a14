import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lookupFiles } from 'mocha/lib/cli/lookup-files.js';
import { loadOptions } from 'mocha/lib/cli/options.cjs';
import { UsageError } from '../helpers/scenario/outcomes.ts';

const plugin = fileURLToPath(new URL('mocha-plugin.js', import.meta.url));

/** The files and folders on mocha's command line. Mocha only warns of one that is missing, and would then run them all. */
export function specsNamed(args) {
  const options = loadOptions(args);
  const unsupported = ['ignore', 'file'].find((flag) => options[flag]?.length > 0);
  if (unsupported) throw new UsageError(`--${unsupported} is not supported. Name the specs to run, or use --grep.`);
  return options._.filter((path) => resolve(path) !== plugin).flatMap((path) => {
    try {
      return existsSync(path) ? [path] : lookupFiles(path, ['spec.ts']);
    } catch {
      throw new UsageError(`There is no spec at ${path}.`);
    }
  });
}
