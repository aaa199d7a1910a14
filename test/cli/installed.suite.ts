import { constants, accessSync, cpSync, existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, resultsIn, root, scratch } from '../support/cli.ts';
import { npm, repositoryOfWorkingTree } from './installed-support.ts';

export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
export const onLab = ['run', '--lab', '--profile', 'aws-upi'];

export function write(dir: string, files: Record<string, string | object>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

export function filesIn(dir: string): string[] {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort();
}

/** Folders are listed too: their times show a file that came and went. */
function stateOf(dir: string): string[] {
  return ['.', ...filesIn(dir)].map((file) => `${file} ${lstatSync(join(dir, file)).ctimeMs}`);
}

export function inProject(project: string, program: string, args: string[], env = {}) {
  const options = { cwd: project, env: cleanEnv(env), extendEnv: false, all: true, reject: false } as const;
  return execa(program, args, { ...options, stdin: 'ignore' });
}

export async function pack(repository: string): Promise<string> {
  const dir = scratch();
  cpSync(repository, dir, { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  write(dir, { 'reports/out/verdict.json': {}, kubeconfig: '' });
  await npm(dir, 'pack');
  return join(dir, `reverify-${manifest.version}.tgz`);
}

export const reverifyIn = (project: string, args: string[], env = {}) =>
  inProject(project, join(project, 'node_modules/.bin/reverify'), args, env);

/** Installs the working tree in the project, and declares the tests that hold for every kind of install. */
export function installedSuite(project: string, sourceOf: (repository: string) => string | Promise<string>) {
  const installed = join(project, 'node_modules/reverify');
  let repository: string;

  before(async () => {
    repository = await repositoryOfWorkingTree();
    write(project, { 'package.json': { private: true } });
    await npm(project, 'install', '--omit=dev', await sourceOf(repository));
  });

  it('passes on the lab, and writes nothing into itself', async () => {
    const before = stateOf(installed);
    const { exitCode, all } = await reverifyIn(project, [...onLab, '--bug', 'BZ-1840881']);
    expect(exitCode, all).to.equal(0);
    const out = join(project, 'reports/out');
    expect(resultsIn(out).check('BZ-1840881').status).to.equal('passed');
    expect(readFileSync(join(out, 'reverify-summary.html'), 'utf8')).to.include('BZ-1840881');
    expect(stateOf(installed)).to.deep.equal(before);
  });

  it('comes without development tools, tests or results', () => {
    // Not typescript itself, which just-bash depends on.
    for (const tool of ['typescript-eslint', 'eslint', 'prettier', 'playwright-core', 'fast-check']) {
      expect(existsSync(join(project, 'node_modules', tool)), tool).to.equal(false);
    }
    for (const file of ['test', 'reports/out', 'kubeconfig']) {
      expect(existsSync(join(installed, file)), file).to.equal(false);
    }
  });

  it('keeps its programs executable', async () => {
    const programs = filesIn(repository).filter((file) => {
      const stat = lstatSync(join(repository, file));
      return /^(ci|cli|lab)\//.test(file) && stat.isFile() && stat.mode & 0o100;
    });
    expect(programs).to.include.members(['ci/gate.sh', 'lab/nodes/simulated/stand-ins/chroot']);
    for (const file of programs) accessSync(join(installed, file), constants.X_OK);

    const gate = await inProject(project, 'node_modules/.bin/reverify-gate', ['run', '--require', 'BZ-1']);
    expect(gate.all).to.include('there is no spec for BZ-1');
  });

  it('has the code and the declarations of every entry', () => {
    const entries = Object.values<any>(manifest.exports).filter((entry) => typeof entry === 'object');
    expect(entries.map(({ types }) => types)).to.include('./dist/helpers/machine-config/index.d.ts');
    for (const file of entries.flatMap(Object.values)) accessSync(join(installed, file));
  });

  it('runs its build, and not its source', async () => {
    const script = `await import('${installed}/cli/load-typescript.js'); console.log(import.meta.resolve('reverify'));`;
    const { all } = await inProject(project, process.execPath, ['--input-type=module', '--eval', script]);
    expect(all).to.equal(pathToFileURL(join(installed, 'dist/core/index.js')).href);
  });
}
