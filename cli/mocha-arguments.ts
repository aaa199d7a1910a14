// Mocha tells a plugin nothing of its command line, so what matters here is read again.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { split } from 'shlex';
import { globSync } from 'tinyglobby';
import { UsageError } from '../core/scenario/outcomes.ts';

/** Mocha's options that take a value, which must not be taken for a spec. */
const withValue = [
  ...['config', 'exclude', 'extension', 'fgrep f', 'file', 'global', 'globals', 'grep g', 'ignore', 'jobs j'],
  ...['node-option n', 'package', 'reporter R', 'reporter-option O', 'reporter-options', 'require r', 'retries'],
  ...['slow s', 'spec', 'timeout t', 'timeouts', 'ui u', 'watch-files', 'watch-ignore'],
];
const switches = ['bail b', 'parallel p', 'watch w'];

const narrowing = 'Name the specs to run, or use --grep.';
export const refusals = {
  parallel: 'One process holds the lock on the cluster and writes the one verdict. It runs checks side by side itself.',
  watch: 'A saved file must not start a run on a cluster.',
  retries: 'A check that passes on a second try has not been verified.',
  delay: 'The run begins by itself.',
  'pass-on-failing-test-suite': 'The exit code is the verdict.',
  ui: 'Specs are declared through describe and it.',
  ignore: narrowing,
  exclude: narrowing,
  file: narrowing,
};

export function refusalOf(option: keyof typeof refusals): UsageError {
  return new UsageError(`--${option} is not supported. ${refusals[option]}`);
}

/** Throws for an option that cannot work, and for a spec that is missing, of which mocha would only warn. */
export function readMochaArguments(
  args: string[],
  env = process.env,
): { specs: string[]; dryRun: boolean; bail?: true } {
  const typed = (names: string[], type: 'string' | 'boolean'): [string, { type: typeof type; short?: string }][] =>
    names.map((names) => names.split(' ')).map(([long = '', short]) => [long, { type, ...(short && { short }) }]);
  const { tokens } = parseArgs({
    args: [...split(env.MOCHA_OPTIONS ?? ''), ...args],
    options: Object.fromEntries([...typed(withValue, 'string'), ...typed(switches, 'boolean')]),
    strict: false,
    tokens: true,
  });
  const given = tokens.flatMap((token) =>
    token.kind === 'option' && !['false', '0', 'bdd'].includes(token.value ?? '')
      ? [token.name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)]
      : [],
  );
  const refused = given.find((name) => Object.hasOwn(refusals, name));
  if (refused) throw refusalOf(refused as keyof typeof refusals);

  const named = tokens.flatMap((token) =>
    token.kind === 'positional' || (token.kind === 'option' && token.name === 'spec') ? (token.value ?? []) : [],
  );
  const filesAt = (path: string): string[] => {
    const found = existsSync(path) ? [path] : globSync([path, `${path}.spec.{ts,md}`], { expandDirectories: false });
    if (found.length === 0) throw new UsageError(`There is no spec at ${path}.`);
    return found;
  };
  return {
    specs: named.flatMap(filesAt),
    dryRun: given.includes('dry-run'),
    ...(given.includes('bail') && { bail: true }),
  };
}
