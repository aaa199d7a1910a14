import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { cleanEnv, resultsIn, reverify, root, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec, usageMeter } from '../support/running.ts';

/** The flag for a spec of one check. */
const specWith = (body: string, options = '{}') =>
  ownSpec(`
    import { bug, check, defineKind, expect, expectEqual, nodes, step } from 'reverify';
    bug('OWN-1', { title: 'Ours', component: 'Test' }, () => check('c', ${options}, async ({ cluster }) => { ${body} }));`);

describe('the commands, on a cluster that has nothing', () => {
  let mock: MockApi;
  let kubeconfig: string;
  beforeEach(async () => {
    mock = await MockApi.start();
    mock.answers['/version'] = { gitVersion: 'v1.34.3' };
    kubeconfig = writeKubeconfig({ cluster: { server: mock.url }, user: {} });
  });
  afterEach(() => mock.stop());

  it('list and --help do not load the Kubernetes client, which plan does for a proxy', async () => {
    const loads = async (...args: string[]) => {
      const meter = usageMeter();
      const { stdout } = await reverify(args, { env: { ...meter.env, REVERIFY_DEADLINES_API_OUTAGE: '1s' } });
      return { stdout, client: meter.read().loadedClient };
    };
    const [list, help, plan, proxied] = await Promise.all([
      loads('list', '--json'),
      loads('--help'),
      loads('plan', '--kubeconfig', kubeconfig),
      // The mock is no proxy, so this plan fails, but only once the client is loaded.
      loads(
        'plan',
        '--kubeconfig',
        writeKubeconfig({ cluster: { server: mock.url, 'proxy-url': mock.url }, user: {} }),
      ),
    ]);
    expect([list.client, help.client, plan.client, proxied.client]).to.deep.equal([false, false, false, true]);
    expect(JSON.parse(list.stdout).map(({ id }) => id)).to.include('BZ-1779348');
    expect(help.stdout).to.include('Examples:');
    expect(plan.stdout)
      .to.include(`Kubernetes 1.34.3, None`)
      .and.include(mock.url)
      .and.match(/skip +BZ-1779348/);
    expect(mock.requests.filter((request) => !/^GET|selfsubjectaccessreviews/.test(request))).to.deep.equal([]);
  });

  it('exit 2 on bad usage, before anything is asked or written', async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'bad.yaml'), 'pol: master\n');
    const cases: [string[], RegExp][] = [
      [['--alow-disruption'], /Did you mean --allow-disruption/],
      [['--bug', 'bz-1779384'], /--bug: there is no spec for BZ-1779384\. Did you mean BZ-1779348/],
      [['--config', 'bad.yaml'], /bad.yaml:1: unknown setting pol\. Did you mean pool/],
      [specWith('', "{ disrupt: 'cordons' }"), /unknown option disrupt\. Did you mean disrupts/],
      [['--context', 'nope'], /has no context "nope"/],
      [['--lab', '--fault', 'nope'], /Unknown fault "nope"/],
    ];
    for (const [args, message] of cases) {
      const { exitCode, all } = await reverify(['run', ...args], { cwd, env: { KUBECONFIG: kubeconfig } });
      expect([exitCode, message.test(all)], all).to.deep.equal([2, true]);
    }
    expect([mock.requests, readdirSync(cwd)]).to.deep.equal([[], ['bad.yaml']]);
  });

  it('are not green when nothing was verified', async () => {
    const ARTIFACT_DIR = scratch();
    const { exitCode, all } = await reverify(['run', '--kubeconfig', kubeconfig, '--component', 'machine-config'], {
      env: { ARTIFACT_DIR },
    });
    expect([exitCode, resultsIn(ARTIFACT_DIR).verdict.reasons], all).to.deep.equal([3, ['Nothing was verified.']]);
  });

  it('report every selected check as broken when the cluster does not answer', async () => {
    mock.intercept = (request) => (request.socket.destroy(), true);
    const cwd = scratch();
    const { exitCode } = await reverify(['run', '--kubeconfig', kubeconfig, '--bug', '1779348', '--bug', '1840881'], {
      cwd,
      env: { REVERIFY_DEADLINES_API_OUTAGE: '300ms' },
    });
    const { verdict } = resultsIn(join(cwd, 'reports/out'));
    expect([exitCode, ...verdict.checks.map(({ status }) => status)]).to.deep.equal([3, 'broken', 'broken']);
    expect(verdict.checks[0].reason).to.include(`Cannot reach ${mock.url}`);
    expect(existsSync(join(cwd, 'reports/out/reverify-summary.html'))).to.equal(true);
  });

  it('new writes a spec that is broken until it is filled in, and never over another', async () => {
    const cwd = scratch();
    const create = () => reverify(['new', 'ocpbugs-1', '--component', "Bob's Operator"], { cwd });
    expect((await create()).exitCode).to.equal(0);
    const path = join(cwd, 'specs/bob-s/ocpbugs-1.spec.ts');
    const { exitCode } = await reverify(['run', '--kubeconfig', kubeconfig, '--spec', 'specs'], { cwd });
    expect([exitCode, resultsIn(join(cwd, 'reports/out')).check('OCPBUGS-1').reason]).to.deep.equal([
      3,
      'The spec of OCPBUGS-1 is not filled in yet.',
    ]);

    writeFileSync(path, 'mine');
    expect([(await create()).exitCode, readFileSync(path, 'utf8')]).to.deep.equal([2, 'mine']);
  });

  it('are not green when an assertion fails and nobody awaits it', async () => {
    const spec = specWith(`
      await step('s', () => void Promise.resolve().then(() => expect(1).to.equal(2)));
      await cluster.list(nodes);`);
    const { exitCode, all } = await reverify(['run', '--kubeconfig', kubeconfig, ...spec]);
    expect([exitCode, all.includes('expected 1 to equal 2')], all).to.deep.equal([1, true]);
  });

  it('are not green when a spec ends the process, or never loads', async () => {
    for (const spec of [specWith('process.exit(0)'), ownSpec('await new Promise(() => {}); export {};')]) {
      const { exitCode, all } = await reverify(['run', '--kubeconfig', kubeconfig, ...spec]);
      expect([exitCode, all.includes('ended before it had finished')], all).to.deep.equal([3, true]);
    }
  });

  it('keep the verdict and the exit code in step when the page cannot be written', async () => {
    for (const [actual, expected] of [
      [1, 3],
      [2, 1],
    ]) {
      const out = scratch();
      const spec = specWith(`
        (await import('node:fs')).mkdirSync(${JSON.stringify(join(out, 'reverify-summary.html'))});
        expectEqual('it', ${actual}, 1);`);
      const { exitCode, all } = await reverify(['run', '--kubeconfig', kubeconfig, '--out', out, ...spec]);
      expect([exitCode, resultsIn(out).verdict.exitCode], all).to.deep.equal([expected, expected]);
      expect(all).to.include(`The reports in ${out} are incomplete`);
    }
  });

  it('mask a Secret that a spec has read, and an object that a refusal quotes', async () => {
    const [plain, encoded] = ['open-sesame', btoa('open-sesame')];
    mock.apply('ADDED', { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, data: { key: encoded } });
    const message = `"" is invalid: patch: Invalid value: ${JSON.stringify('{"env":[{"value":"hunter2"}]}')}: unknown field "replica"`;
    mock.intercept = ({ url }, response) =>
      url.endsWith('/nodes/n') && !!response.writeHead(422).end(JSON.stringify({ message }));
    const out = scratch();
    const spec = specWith(`
      const { data } = await cluster.get(defineKind('v1', 'Secret'), { name: 's' });
      expectEqual('the Secret', [data.key, atob(data.key)], [data.key, atob(data.key)]);
      await cluster.get(nodes, { name: 'n' });`);
    const { all } = await reverify(['run', '--kubeconfig', kubeconfig, '--out', out, ...spec]);
    const written = all + readFileSync(join(out, 'run.json'), 'utf8');
    expect(written).to.include('[redacted]').and.include('[left out]: unknown field "replica"');
    for (const secret of [plain, encoded, 'hunter2']) expect(written).to.not.include(secret);
  });

  it('plan ends with its own code when its reader has gone', async () => {
    const planning = reverify(['plan', '--kubeconfig', kubeconfig, '--bug', '1779348']);
    planning.stdout.destroy();
    const { exitCode, stderr } = await planning;
    expect([exitCode, stderr]).to.deep.equal([0, '']);
  });

  it('restore does not mind which bugs are required', async () => {
    const { exitCode, all } = await reverify(['restore', '--kubeconfig', kubeconfig], {
      env: { REVERIFY_REQUIRE: 'TEAM-1' },
    });
    expect(exitCode, all).to.equal(0);
  });

  it('npx mocha runs only the specs that it is given, and refuses what it cannot narrow', async () => {
    const mocha = async (...args: string[]) => {
      const ARTIFACT_DIR = scratch();
      const env = cleanEnv({ KUBECONFIG: kubeconfig, ARTIFACT_DIR });
      const options = { cwd: root, env, extendEnv: false, reject: false };
      const { exitCode } = await execa(process.execPath, ['node_modules/mocha/bin/mocha.js', ...args], options);
      return [exitCode, ...(resultsIn(ARTIFACT_DIR).verdict?.bugs.map(({ id }) => id) ?? [])];
    };
    expect(await mocha('specs/hive')).to.deep.equal([3, 'HIVE-2279', 'BZ-1880443']);
    expect(await mocha('--reporter', 'dot', 'specs/*/hive-*.spec.ts')).to.deep.equal([3, 'HIVE-2279']);
    expect(await mocha('specs/hive/hive-2297.spec.ts')).to.deep.equal([2]);
    expect(await mocha('--exclude', 'specs/hive/hive-2279.spec.ts')).to.deep.equal([2]);
  });

  it('prove fails a check that has no fault', async () => {
    const cwd = scratch();
    await reverify(['new', '1', '--component', 'x'], { cwd });
    const { exitCode, all } = await reverify(['prove', '--spec', 'specs'], { cwd });
    expect([exitCode, all.includes('The lab has no fault named BZ-1.')], all).to.deep.equal([1, true]);
  });
});
