import { constants, accessSync, cpSync, existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, resultsIn, root, scratch, useLab } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { npm, repositoryOfWorkingTree } from './installed-support.ts';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const lab = ['run', '--lab', '--profile', 'aws-upi'];

function write(dir: string, files: Record<string, string | object>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

function filesIn(dir: string): string[] {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort();
}

/** Folders are listed too: their times show a file that came and went. */
function stateOf(dir: string): string[] {
  return ['.', ...filesIn(dir)].map((file) => `${file} ${lstatSync(join(dir, file)).ctimeMs}`);
}

function inProject(project: string, program: string, args: string[], env = {}) {
  const options = { cwd: project, env: cleanEnv(env), extendEnv: false, all: true, reject: false } as const;
  return execa(program, args, { ...options, stdin: 'ignore' });
}

async function pack(repository: string): Promise<string> {
  const dir = scratch();
  cpSync(repository, dir, { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  write(dir, { 'reports/out/verdict.json': {}, kubeconfig: '' });
  await npm(dir, 'pack');
  return join(dir, `reverify-${manifest.version}.tgz`);
}

function teamSpec(id: string): string {
  return `
    import { bug, check, expectFields, step } from 'reverify';
    import { emptyPool } from 'reverify/machine-config';
    import { maxPods } from './limits.js';

    bug('${id}', { title: 'maxPods is rendered', component: 'Team' }, () => {
      check('renders maxPods', { needs: { pool: emptyPool() }, caughtBy: 'Compare' }, async ({ pool }) => {
        await step('Label', () => pool.label());
        await step('Apply', () => pool.applyKubeletConfig({ maxPods }));
        await step('Compare', async () => expectFields('conf', await pool.renderedKubeletConf(['maxPods']), { maxPods }));
      });
    });`;
}

describe('the installed package', function () {
  this.timeout(labStartMs);
  const projects = { 'a tarball': scratch(), 'a git URL': scratch() };
  const packageIn = (project: string) => join(project, 'node_modules/reverify');
  const reverifyIn = (project: string, args: string[], env = {}) =>
    inProject(project, join(project, 'node_modules/.bin/reverify'), args, env);
  let repository: string;

  before(async () => {
    repository = await repositoryOfWorkingTree();
    const install = (project: string, source: string) => {
      write(project, { 'package.json': { private: true } });
      return npm(project, 'install', '--omit=dev', source);
    };
    await Promise.all([
      pack(repository).then((tarball) => install(projects['a tarball'], tarball)),
      install(projects['a git URL'], `git+${pathToFileURL(repository)}`),
    ]);
  });

  it('passes on the lab from both sources, and writes nothing into itself', async () => {
    const runs = Object.entries(projects).map(async ([source, project]) => {
      const before = stateOf(packageIn(project));
      return { source, project, before, ...(await reverifyIn(project, [...lab, '--bug', 'BZ-1840881'])) };
    });
    for (const { source, project, before, exitCode, all } of await Promise.all(runs)) {
      expect(exitCode, `from ${source}: ${all}`).to.equal(0);
      const out = join(project, 'reports/out');
      expect(resultsIn(out).check('BZ-1840881').status, source).to.equal('passed');
      expect(readFileSync(join(out, 'reverify-summary.html'), 'utf8'), source).to.include('BZ-1840881');
      expect(stateOf(packageIn(project)), source).to.deep.equal(before);
    }
  });

  for (const [source, project] of Object.entries(projects)) {
    describe(`from ${source}`, () => {
      it('comes without development tools, tests or results', () => {
        // Not typescript itself, which just-bash depends on.
        for (const tool of ['typescript-eslint', 'eslint', 'prettier', 'playwright-core', 'fast-check']) {
          expect(existsSync(join(project, 'node_modules', tool)), tool).to.equal(false);
        }
        for (const file of ['test', 'reports/out', 'kubeconfig']) {
          expect(existsSync(join(packageIn(project), file)), file).to.equal(false);
        }
      });

      it('keeps its programs executable', async () => {
        const programs = filesIn(repository).filter((file) => {
          const stat = lstatSync(join(repository, file));
          return /^(ci|cli|lab)\//.test(file) && stat.isFile() && stat.mode & 0o100;
        });
        expect(programs).to.include.members(['ci/gate.sh', 'lab/nodes/simulated/stand-ins/chroot']);
        for (const file of programs) accessSync(join(packageIn(project), file), constants.X_OK);

        const gate = await inProject(project, 'node_modules/.bin/reverify-gate', ['run', '--require', 'BZ-1']);
        expect(gate.all).to.include('there is no spec for BZ-1');
      });
    });
  }

  it('has the same files, declarations included, from both sources', () => {
    const [packed, cloned] = Object.values(projects).map((project) => filesIn(packageIn(project)));
    expect(cloned).to.deep.equal(packed);
    const entries = packed.filter((file) => /^(core|helpers\/[^/]+)\/index\.ts$/.test(file));
    expect(entries).to.include('helpers/machine-config/index.ts');
    expect(packed).to.include.members(entries.map((file) => `dist/${file.replace(/ts$/, 'd.ts')}`));
  });

  it('runs its build, and not its source, from both sources', async () => {
    for (const project of Object.values(projects)) {
      const script = `await import('${packageIn(project)}/cli/load-typescript.js'); console.log(import.meta.resolve('reverify'));`;
      const { all } = await inProject(project, process.execPath, ['--input-type=module', '--eval', script]);
      expect(all).to.equal(pathToFileURL(join(packageIn(project), 'dist/core/index.js')).href);
    }
  });

  it('prints its version, and help with examples', async () => {
    const [version, help] = await Promise.all(
      ['--version', '--help'].map((flag) => reverifyIn(projects['a tarball'], [flag])),
    );
    expect(version).to.include({ exitCode: 0, stdout: manifest.version });
    expect(help.exitCode).to.equal(0);
    expect(help.stdout).to.match(/Examples:\n +reverify run --lab/);
  });

  it('colours a terminal, unless NO_COLOR is set', async () => {
    const inTerminal = (env: object) => {
      const command = `node_modules/.bin/reverify report missing --out ${scratch()}`;
      return inProject(projects['a tarball'], 'script', ['--quiet', '--command', command, '/dev/null'], env);
    };
    const [coloured, plain] = await Promise.all([inTerminal({}), inTerminal({ NO_COLOR: '1' })]);
    expect(coloured.all).to.include('\u001b[33mINCONCLUSIVE');
    expect(plain.all).to.include('INCONCLUSIVE').and.not.include('\u001b');
  });

  describe("a team's own specs", () => {
    const project = projects['a git URL'];
    const tsc = join(root, 'node_modules/typescript/bin/tsc');

    before(() => {
      const limits = 'export const maxPods: number = 233;';
      write(project, {
        'commonjs/team-1.spec.ts': teamSpec('TEAM-1'),
        'commonjs/limits.ts': limits,
        'module/package.json': { type: 'module' },
        'module/team-2.spec.ts': teamSpec('TEAM-2'),
        'module/limits.ts': limits,
        'module/wrong.ts': teamSpec('TEAM-3').replace('pool.label()', 'pool.lable()').replace('title:', 'name:'),
        'tsconfig.json': {
          compilerOptions: { module: 'nodenext', strict: true, noEmit: true, types: ['node'] },
          include: ['commonjs', 'module'],
        },
      });
    });

    it('type-check against the declarations, and a wrong use does not', async () => {
      const { stdout } = await inProject(project, process.execPath, [tsc, '--listFiles']);

      const errors = stdout.split('\n').filter((line) => line.includes('error TS'));
      expect(errors, errors.join('\n')).to.have.length(2);
      expect(errors[0]).to.match(/^module\/wrong\.ts.*'name' does not exist in type 'BugOptions'/);
      expect(errors[1]).to.match(/^module\/wrong\.ts.*'lable' does not exist on type 'Pool'/);
      expect(stdout).to.include('reverify/dist/helpers/machine-config/index.d.ts').and.not.include('reverify/helpers/');
    });

    it('run with --spec, whatever the module type of their project', async () => {
      const out = scratch();
      const { exitCode, all } = await reverifyIn(project, [...lab, '--spec=commonjs', '--spec=module', '--out', out]);

      expect(exitCode, all).to.equal(0);
      const bugs = resultsIn(out).verdict.bugs.map(({ id, status }) => `${id} ${status}`);
      expect(bugs).to.deep.equal(['TEAM-1 passed', 'TEAM-2 passed']);
    });
  });

  describe("a team's own domain", () => {
    const [project, cluster] = [projects['a tarball'], useLab({ workers: 2 })];

    it('brings a setting, marks a write, and has its wait run by restore after a kill', async () => {
      write(project, {
        'team/settings.yaml': {
          domains: ['./notes.ts'],
          notes: { log: join(project, 'waits.log') },
          heartbeat: '100ms',
        },
        'team/notes.ts': `
          import { appendFileSync } from 'node:fs';
          import { defineSettle } from 'reverify';
          import { configMaps, currentScope, defineDomain, text, z } from 'reverify/domain';
          const gone = defineSettle('note-gone', { name: z.string() }, async (cluster, { name }) => {
            const note = await cluster.find(configMaps, { namespace: 'default', name });
            appendFileSync(currentScope().settings.notes.log, name + (note ? ' is there' : ' has gone'));
          });
          export default defineDomain({
            name: 'notes',
            settings: { notes: z.strictObject({ log: text }) },
            effects: [{ kind: configMaps, assess: ({ subject: { name } }) => ({ contained: true, settles: [gone({ name })] }) }],
            settles: [gone],
          });`,
        'team/note.spec.ts': `
          import { bug, check } from 'reverify';
          bug('TEAM-4', { title: 'Notes', component: 'Team' }, () =>
            check('dies', { disrupts: false }, async ({ oc }) => {
              await oc\`create configmap note -n default\`;
              process.kill(process.pid, 'SIGKILL');
            }));`,
      });
      const flags = ['--config=team/settings.yaml', `--kubeconfig=${cluster.kubeconfig}`];
      const env = { REVERIFY_OC: cluster.oc };
      const run = await reverifyIn(project, ['run', ...flags, '--spec=team', `--out=${scratch()}`], env);
      expect(run.signal, run.all).to.equal('SIGKILL');
      const restore = await reverifyIn(project, ['restore', ...flags], env);
      expect(restore.exitCode, restore.all).to.equal(0);
      expect(readFileSync(join(project, 'waits.log'), 'utf8')).to.equal('note has gone');
    });
  });
});
