import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { resultsIn, reverify, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec, usageMeter } from '../support/running.ts';

describe('the commands, on a cluster that has nothing', () => {
  let mock: MockApi;
  let kubeconfig: string;
  beforeEach(async () => {
    mock = await MockApi.start();
    mock.answers['/version'] = { gitVersion: 'v1.34.3' };
    kubeconfig = writeKubeconfig({ cluster: { server: mock.url }, user: {} });
  });
  afterEach(() => mock.stop());

  it('list and --help do not load the Kubernetes client, which plan does', async () => {
    const loads = async (...args: string[]) => {
      const meter = usageMeter();
      const { stdout } = await reverify(args, { env: meter.env });
      return { stdout, client: meter.read().loadedClient };
    };
    const [list, help, plan] = await Promise.all([
      loads('list', '--json'),
      loads('--help'),
      loads('plan', '--kubeconfig', kubeconfig),
    ]);
    expect([list.client, help.client, plan.client]).to.deep.equal([false, false, true]);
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
    const spec = ownSpec(`
      import { bug, check, expect, nodes, step } from 'reverify';
      bug('OWN-1', { title: 'Forgets an await', component: 'Test' }, () => {
        check('c', {}, async ({ cluster }) => {
          await step('s', () => void Promise.resolve().then(() => expect(1).to.equal(2)));
          await cluster.list(nodes);
        });
      });`);
    const { exitCode, all } = await reverify(['run', '--kubeconfig', kubeconfig, ...spec]);
    expect([exitCode, all.includes('Is an await missing? expected 1 to equal 2')], all).to.deep.equal([3, true]);
  });

  it('prove fails a check that has no fault', async () => {
    const cwd = scratch();
    await reverify(['new', '1', '--component', 'x'], { cwd });
    const { exitCode, all } = await reverify(['prove', '--spec', 'specs'], { cwd });
    expect([exitCode, all.includes('The lab has no fault named BZ-1.')], all).to.deep.equal([1, true]);
  });
});
