import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { parse } from 'yaml';
import { durationToMs } from '../../core/settings/duration.ts';
import { loadSettings } from '../../core/settings/load.ts';
import { fromEnvironment } from '../../core/settings/sources.ts';
import { cleanEnv, root, scratch } from '../support/cli.ts';

const filesUnder = (folder: string): string[] => readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' });
const read = (...path: string[]): string => readFileSync(join(root, ...path), 'utf8');

describe('the step registry', () => {
  const registry = 'ci/step-registry';
  const steps = filesUnder(registry)
    .filter((file) => file.endsWith('-ref.yaml'))
    .map((file) => ({ file, ref: parse(read(registry, file)).ref }));

  it('has a test step and a post step, each named after its folder', () => {
    expect(steps.map(({ ref }) => ref.as)).to.have.members(['reverify-test', 'reverify-restore']);
    for (const { file, ref } of steps) {
      const name = dirname(file).replaceAll('/', '-');
      expect(ref).to.include({ as: name, commands: `${name}-commands.sh` });
      expect(readdirSync(join(root, registry, dirname(file)))).to.have.members([basename(file), ref.commands]);
      expect(basename(file)).to.equal(`${name}-ref.yaml`);
    }
  });

  it('gives each step the fields of a ref, and no others', () => {
    for (const { ref } of steps) {
      expect(ref).to.have.keys('as from commands resources cli timeout grace_period env documentation'.split(' '));
      expect(ref.resources.requests).to.have.keys('cpu', 'memory');
    }
  });

  it("can clean up and restore within an aborted job's grace period of one hour", () => {
    const [restore, test] = steps.map(({ ref }) => ref).sort((one, other) => one.as.localeCompare(other.as));
    expect(durationToMs(test.grace_period) + durationToMs(restore.timeout)).to.be.below(durationToMs('1h'));
  });

  it('gives the run its own timeout less room for the reports, unless the job sets less, and JUnit for Sippy', async () => {
    const { file, ref } = steps.find((step) => step.ref.as === 'reverify-test')!;
    const bin = scratch();
    writeFileSync(join(bin, 'reverify-gate'), '#!/bin/sh\necho "$REVERIFY_JUNIT_STYLE" "$@"', { mode: 0o755 });
    const given = async (REVERIFY_MAX_TIME) => {
      const env = { PATH: bin, SHARED_DIR: bin, ARTIFACT_DIR: bin, REVERIFY_MAX_TIME };
      const script = join(root, registry, dirname(file), ref.commands);
      const words = (await execa('/bin/bash', [script], { env, extendEnv: false })).stdout.split(' ');
      return [words[0], durationToMs(words[words.indexOf('--max-time') + 1]!)];
    };
    expect(await given('')).to.deep.equal(['openshift-ci', durationToMs(ref.timeout) - durationToMs('10m')]);
    expect(await given('90m')).to.deep.equal(['openshift-ci', durationToMs('90m')]);
  });

  it('takes the cluster for disposable, unless the job says otherwise or forbids disruption', async () => {
    const { file, ref } = steps.find((step) => step.ref.as === 'reverify-test')!;
    const bin = scratch();
    writeFileSync(join(bin, 'reverify-gate'), '#!/bin/sh\necho "$REVERIFY_DISPOSABLE"', { mode: 0o755 });
    const defaults = Object.fromEntries(ref.env.map((entry) => [entry.name, entry.default]));
    const given = async (job) => {
      const env = { PATH: bin, SHARED_DIR: bin, ARTIFACT_DIR: bin, ...defaults, ...job };
      const script = join(root, registry, dirname(file), ref.commands);
      return (await execa('/bin/bash', [script], { env, extendEnv: false })).stdout;
    };
    const jobs = [{}, { REVERIFY_DISPOSABLE: 'false' }, { REVERIFY_ALLOW_DISRUPTION: 'false' }];
    expect(await Promise.all(jobs.map(given))).to.deep.equal(['true', 'false', 'false']);
  });

  it('declares every variable that the documented job and its table name', () => {
    const section = read('docs/ci.md')
      .split('\n## ')
      .find((part) => part.startsWith('OpenShift CI'))!;
    const declared = new Set(steps.flatMap(({ ref }) => ref.env.map(({ name }) => name)));
    expect([...new Set(section.match(/REVERIFY_\w+/g))]).to.have.members([...declared]);
  });

  it('declares only real settings, with valid defaults, and no default for the required bugs', () => {
    for (const { ref } of steps) {
      for (const { name, documentation } of ref.env.filter(({ name }) => name !== 'REVERIFY_CONFIG')) {
        expect(fromEnvironment({ [name]: 'x' }).values, name).to.not.deep.equal({});
        expect(documentation, name).to.be.a('string');
      }
      const defaults = Object.fromEntries(ref.env.map((entry) => [entry.name, entry.default]));
      expect(loadSettings({}, defaults).settings.require).to.deep.equal([]);
      expect(defaults.REVERIFY_REQUIRE).to.equal(undefined);
    }
  });
});

describe('the gate script', () => {
  const gate = (args: string[], env = {}, cwd = scratch()) =>
    execa(join(root, 'ci/gate.sh'), args, { cwd, env: cleanEnv(env), extendEnv: false, reject: false });

  for (const list of [undefined, '', ' ,\n, ']) {
    it(`refuses ${JSON.stringify(list)} as the required bugs, and writes nothing`, async () => {
      const cwd = scratch();
      for (const args of [['run'], ['report', 'aws']]) {
        const { exitCode, stderr } = await gate(args, { REVERIFY_REQUIRE: list }, cwd);
        expect(exitCode).to.equal(2);
        expect(stderr).to.include('a gate needs the bugs that must pass');
      }
      expect(readdirSync(cwd)).to.deep.equal([]);
    });
  }

  it('refuses other commands, and explains itself', async () => {
    const { exitCode, stderr } = await gate(['restore'], { REVERIFY_REQUIRE: 'BZ-1840881' });
    expect(exitCode).to.equal(2);
    expect(stderr).to.include('must be run or report');
    expect((await gate(['--help'])).stdout).to.include('Example:');
  });

  it('checks every id, of the variable and of the flag, before anything runs', async () => {
    const results = await Promise.all([
      gate(['run', '--require', 'BZ-1840881'], { REVERIFY_REQUIRE: 'BZ-1779348,\n BZ-1' }),
      gate(['run', '--require', 'BZ-1'], { REVERIFY_REQUIRE: 'BZ-1779348' }),
      gate(['report', 'aws', '--require=BZ-1']),
    ]);
    for (const { exitCode, stderr } of results) {
      expect(exitCode).to.equal(2);
      expect(stderr).to.include('there is no spec for BZ-1.');
    }
  });
});

describe('the package', () => {
  it('declares every package that its code imports as a dependency', () => {
    const { name, dependencies } = JSON.parse(read('package.json'));
    const imported = ['ci', 'cli', 'core', 'helpers', 'lab', 'reports', 'specs']
      .flatMap((folder) => filesUnder(folder).map((file) => join(folder, file)))
      .filter((file) => /\.[jt]s$/.test(file) && !file.startsWith('reports/out/'))
      .flatMap((file) => ts.preProcessFile(read(file), true, true).importedFiles)
      .filter(({ fileName }) => !fileName.startsWith('.') && !isBuiltin(fileName))
      .map(({ fileName }) => fileName.split('/', fileName.startsWith('@') ? 2 : 1).join('/'));
    expect(imported).to.include('mocha');
    expect([...new Set(imported)].filter((other) => other !== name && !(other in dependencies))).to.deep.equal([]);
  });

  // Mocha runs a file once for each pattern that matches it.
  it('has scripts that run each test file exactly once', () => {
    const { scripts } = JSON.parse(read('package.json'));
    const called = [...(read('.ci/run') + read('.ci/nightly')).matchAll(/npm (?:run )?(test[\w:-]*)/g)];
    const files = [...new Set(called.map(([, name]) => name))]
      .filter((name) => name !== 'test:quick')
      .flatMap((name) => [...scripts[name].matchAll(/'(.+?)'/g)])
      .flatMap(([, pattern]) => globSync(pattern, { cwd: root, absolute: true }));
    const tests = filesUnder('test').filter((file) => /\.(test|slow|root|nightly|root-nightly)\.ts$/.test(file));
    expect(files).to.have.members(tests.map((file) => join(root, 'test', file)));
  });

  describe('prepare', () => {
    function prepare(command: string, tsc?: string) {
      const cwd = scratch();
      for (const folder of ['ci', 'cli']) mkdirSync(join(cwd, folder));
      writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
      copyFileSync(join(root, 'ci/prepare.js'), join(cwd, 'ci/prepare.js'));
      writeFileSync(join(cwd, 'cli/build.js'), 'export const build = () => console.log("built");');
      if (tsc) {
        mkdirSync(join(cwd, 'node_modules/typescript/bin'), { recursive: true });
        writeFileSync(join(cwd, 'node_modules/typescript/bin/tsc'), tsc);
      }
      return execa(process.execPath, ['ci/prepare.js'], { cwd, env: { npm_command: command }, reject: false });
    }

    it('always builds the code, and needs the compiler except for npx and npm ci', async () => {
      const results = await Promise.all(
        ['exec', 'ci', 'install', 'pack'].map((how) => prepare(how, 'process.exit(7)')),
      );
      expect(results.map(({ exitCode }) => exitCode)).to.deep.equal([0, 0, 7, 7]);
      for (const { stdout } of results) expect(stdout).to.equal('built');
    });

    it('lets an install without the compiler pass, but not a release', async () => {
      const results = await Promise.all(['install', 'pack', 'publish'].map((how) => prepare(how)));
      expect(results.map(({ exitCode }) => exitCode)).to.deep.equal([0, 1, 1]);
      expect(results[1].stderr).to.include('need the development dependencies');
    });
  });
});
