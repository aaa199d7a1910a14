import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { resultsIn, root, scratch, useLab } from '../support/cli.ts';
import { labStartMs } from '../support/lab.ts';
import { inProject, installedSuite, manifest, onLab, pack, reverifyIn, write } from './installed.suite.ts';
import { proveSuite } from './prove-installed.suite.ts';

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

describe('the package, installed from a tarball', function () {
  this.timeout(labStartMs);
  const project = scratch();
  installedSuite(project, pack);

  it('prints its version, and help with examples', async () => {
    const [version, help] = await Promise.all(['--version', '--help'].map((flag) => reverifyIn(project, [flag])));
    expect(version).to.include({ exitCode: 0, stdout: manifest.version });
    expect(help.exitCode).to.equal(0);
    expect(help.stdout).to.match(/Examples:\n +reverify run --lab/);
  });

  it('colours a terminal, unless NO_COLOR is set', async () => {
    const inTerminal = (env: object) => {
      const command = `node_modules/.bin/reverify report missing --out ${scratch()}`;
      return inProject(project, 'script', ['--quiet', '--command', command, '/dev/null'], env);
    };
    const [coloured, plain] = await Promise.all([inTerminal({}), inTerminal({ NO_COLOR: '1' })]);
    expect(coloured.all).to.include('\u001b[33mINCONCLUSIVE');
    expect(plain.all).to.include('INCONCLUSIVE').and.not.include('\u001b');
  });

  describe("a team's own specs", () => {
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
      const { exitCode, all } = await reverifyIn(project, [...onLab, '--spec=commonjs', '--spec=module', '--out', out]);

      expect(exitCode, all).to.equal(0);
      const bugs = resultsIn(out).verdict.bugs.map(({ id, status }) => `${id} ${status}`);
      expect(bugs).to.deep.equal(['TEAM-1 passed', 'TEAM-2 passed']);
    });
  });

  describe("a team's own domain", () => {
    const cluster = useLab({ workers: 2 });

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
  proveSuite(project);
});
