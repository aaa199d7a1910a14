// Module hooks that serve reverify's own source, compiled, from a cache, and load tsx only for anything else.
// Where hooks have a thread of their own, tsx and its guesses at each import would double the time that a command takes to start.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = new URL('..', import.meta.url).href;
const compiler = `${createRequire(import.meta.url)('tsx/package.json').version} ${process.version}`;
const folder = privateFolder();
let loadingTsx;
let tsx;

const isOwn = (url = '') => url.startsWith(root) && !url.includes('node_modules/', root.length);
const isOwnSource = (url) => isOwn(url) && url.endsWith('.ts');
const isScript = (url = '') => /^node:|\.[cm]?js$/.test(url);
const digest = (text) => createHash('sha256').update(text).digest('hex');

/** What is in it gets run, so there is none if someone else could write to it. */
function privateFolder() {
  try {
    const path = join(tmpdir(), `tsx-reverify-${process.geteuid()}`);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const found = lstatSync(path);
    return found.isDirectory() && found.uid === process.geteuid() && !(found.mode & 0o077) ? path : undefined;
  } catch {
    return undefined;
  }
}

function withTsx() {
  return (loadingTsx ??= import('tsx/esm').then(async (hooks) => {
    await hooks.initialize({ tsconfig: false });
    return (tsx = hooks);
  }));
}

export async function resolve(specifier, context, nextResolve) {
  const { parentURL } = context;
  const url = /^(\.|\/|file:)/.test(specifier) ? new URL(specifier, parentURL) : undefined;
  const isOwnFile = url && isOwn(url.href) && existsSync(url);
  if (isOwnFile && isOwnSource(url.href)) return { url: url.href, format: 'module', shortCircuit: true };
  // Only someone else's code may need tsx to guess what it means, such as a file's ending.
  const isPlain = isOwn(parentURL)
    ? !url || (isOwnFile && isScript(url.href))
    : !tsx && (!parentURL || isScript(parentURL));
  return isPlain ? nextResolve(specifier, context) : (await withTsx()).resolve(specifier, context, nextResolve);
}

export async function load(url, context, nextLoad) {
  if (!tsx && isScript(url)) return nextLoad(url, context);
  const compile = async () => (await withTsx()).load(url, context, nextLoad);
  if (!folder || !isOwnSource(url)) return compile();

  const file = join(folder, digest(url));
  const stampNow = () => `// ${digest(compiler + readFileSync(new URL(url), 'utf8'))}\n`;
  const stamp = stampNow();
  const kept = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (kept.startsWith(stamp)) return { format: 'module', source: kept.slice(stamp.length), shortCircuit: true };

  const compiled = await compile();
  // The source may have been saved again meanwhile.
  if (stampNow() === stamp) keep(file, stamp + compiled.source);
  return compiled;
}

function keep(file, text) {
  try {
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, text);
    renameSync(draft, file);
  } catch {
    // A full disk only makes the next start slow too.
  }
}
