// npm's `prepare`: builds dist/, the type declarations for specs kept outside this package.
// It is the only script that npm runs both for `npm pack` and for an install from git.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';

const tsc = 'node_modules/typescript/bin/tsc';
const command = process.env.npm_command;

// A checkout takes its types from the source, and npm prepares it anew for every `npx reverify`.
if (command === 'exec' || command === 'ci') process.exit(0);

if (!existsSync(tsc)) {
  const isRelease = command === 'pack' || command === 'publish';
  console.error('reverify: the type declarations need the development dependencies, which `npm ci` installs.');
  process.exit(isRelease ? 1 : 0);
}

rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [tsc, '--project', 'tsconfig.types.json'], { stdio: 'inherit' });
process.exit(status ?? 1);
