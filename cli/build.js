// Builds dist/: each source file as JavaScript, and a copy of the files beside it. Specs are not built.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';

export const builtFolders = ['cli', 'core', 'helpers', 'lab', 'reports'];

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const stampFile = join(dist, 'source.sha256');

const sourceFiles = () => globSync(builtFolders, { cwd: root, ignore: ['reports/out'] }).sort();

// File times would not do: git, npm and image builds all set their own.
function digestOf(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest('hex');
}

/** Whether dist/ was built from the source as it is now. */
export function isBuilt() {
  return existsSync(stampFile) && readFileSync(stampFile, 'utf8') === digestOf(sourceFiles());
}

/** esbuild changes the endings of imports only when it bundles, so it bundles each file with nothing else. */
const oneFileEach = {
  name: 'one-file-each',
  setup: (esbuild) =>
    esbuild.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === 'entry-point' ? undefined : { path: path.replace(/\.ts$/, '.js'), external: true },
    ),
};

export async function build() {
  if (isBuilt()) return;
  const files = sourceFiles();
  const stamp = digestOf(files);
  const esbuild = await import('esbuild');
  rmSync(dist, { recursive: true, force: true });
  await esbuild.build({
    absWorkingDir: root,
    entryPoints: files.filter((file) => file.endsWith('.ts')),
    outbase: root,
    outdir: dist,
    bundle: true,
    plugins: [oneFileEach],
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    keepNames: true,
    sourcemap: true,
    sourcesContent: false,
    tsconfigRaw: {},
  });
  // The scripts in cli/ choose between source and build, so they run only from where they are.
  for (const file of files.filter((name) => !/\.ts$|^cli\/[^/]+\.js$/.test(name)))
    cpSync(join(root, file), join(dist, file));
  writeFileSync(stampFile, stamp);
}
