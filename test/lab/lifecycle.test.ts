import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { parse } from 'yaml';
import { settingsSchema } from '../../core/settings/schema.ts';
import { etcdEnv } from '../../lab/control-plane/flags.ts';
import { labFaults, labProfiles, labState, LabUsageError, startLab, stopLab } from '../../lab/index.ts';
import { reverify } from '../support/cli.ts';
import { eventually, labStartMs, oc, ocJson } from '../support/lab.ts';
import { processesOf, stillRunning } from './support.ts';

const failureOf = (start: Promise<unknown>) =>
  start.then(
    () => expect.fail('it started'),
    (error) => error,
  );

describe("the lab's life", function () {
  this.timeout(labStartMs);
  let root: string;
  let dir: string;

  beforeEach(() => {
    root = mkdtempSync(path.join(tmpdir(), 'reverify-test-'));
    dir = path.join(root, "a user's", 'lab');
  });

  afterEach(async () => {
    await stopLab(dir);
    rmSync(root, { recursive: true });
  });

  it('lists its profiles and faults', async () => {
    expect(await labProfiles()).to.include.members(['aws-upi', 'azure-vmss', 'openstack']);
    expect((await labFaults()).map(({ name }) => name)).to.include.members(['BZ-1779348', 'debug-image-missing']);
  });

  for (const [options, message] of [
    [{ profile: 'gcp' }, /Unknown profile "gcp". Valid: aws-upi, /],
    [{ era: '3.11' }, /Valid: 4.3, current/],
    [{ faults: ['BZ-1'] }, /Unknown fault "BZ-1". Valid: .*BZ-1779348/],
    [{ without: ['dns'] }, /operator "dns". Valid: .*machine-config/],
    [{ faults: ['bz-1779348'], without: ['machine-config'] }, /Fault BZ-1779348 needs/],
    [{ workers: 1.5 }, /workers must be a whole number/],
    [{ rebootTime: '60' }, /reboot time must be a duration .* not "60"/],
    [{ rebootTime: '1 fortnight' }, /reboot time must be a duration/],
    [{ rebootTime: '1h1s' }, /of up to 1h/],
    [{ rebootTime: '60s', nodes: 'real' }, /reboot time is for simulated nodes/],
    [{ crds: '/no/such/folder' }, /Cannot read CRDs from/],
  ] as [object, RegExp][]) {
    it(`refuses ${JSON.stringify(options)} and changes nothing`, async () => {
      const error = await failureOf(startLab({ dir, ...options }));
      expect(error).to.be.instanceOf(LabUsageError);
      expect(error.message).to.match(message);
      expect(readdirSync(root)).to.deep.equal([]);
    });
  }

  it("neither overwrites nor removes someone else's kubeconfig", async () => {
    writeFileSync(path.join(root, 'kubeconfig'), 'mine');
    expect((await failureOf(startLab({ dir: root }))).message).to.include('it would overwrite');
    await stopLab(root);
    expect(readdirSync(root)).to.deep.equal(['kubeconfig']);
  });

  it('leaves nothing after an aborted start', async () => {
    const controller = new AbortController();
    const failure = failureOf(startLab({ dir, signal: controller.signal }));
    const processes = await eventually(() => {
      const found = processesOf(root);
      expect(found.map(({ command }) => command).join()).to.include('kube-apiserver');
      return found;
    }, labStartMs);
    controller.abort();
    expect(await failure).to.have.property('name', 'AbortError');
    expect(stillRunning(processes)).to.deep.equal([]);
    expect(readdirSync(root)).to.deep.equal([]);
  });

  it('tells etcd that it may run on arm64', () => {
    expect([etcdEnv('arm64'), etcdEnv('x64')]).to.deep.equal([{ ETCD_UNSUPPORTED_ARCH: 'arm64' }, {}]);
  });

  it('names the program that failed a start, and leaves nothing', async () => {
    const programs = path.join(root, 'programs');
    mkdirSync(programs);
    for (const name of ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'oc']) {
      const script = name === 'etcd' ? ': > etcd:2379; /bin/sleep 600' : 'echo "unknown flag" >&2; exit 9';
      writeFileSync(path.join(programs, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
    const { env } = process;
    process.env = { ...env, REVERIFY_LAB_PROGRAMS: programs };
    const error = await failureOf(startLab({ dir })).finally(() => (process.env = env));
    expect(error.message).to.match(/kube-apiserver ended \(9\):\s+unknown flag/);
    expect(processesOf(root)).to.deep.equal([]);
    expect(readdirSync(root)).to.deep.equal(['programs']);
  });

  it('runs a hub beside its target, and is cleaned up after its supervisor was killed', async () => {
    const lab = await startLab({ dir, profile: 'openstack', rebootTime: '1m30s' });
    const settings = settingsSchema().parse(parse(readFileSync(lab.settingsFile, 'utf8')));
    expect(settings).to.include({ hubKubeconfig: 'hub-kubeconfig', clusterName: 'openstack', allowDisruption: false });
    expect(settings.deadlines.nodeUpdate).to.equal(150_000);
    expect((await ocJson({ ...lab, kubeconfig: lab.hubKubeconfig! }, ['get', 'nodes'])).items).to.deep.equal([]);
    expect(await oc(lab, ['get', 'nodes', '--tls-server-name=api.lab.test'])).to.include('worker');
    expect((await failureOf(startLab({ dir }))).message).to.include('is in use by a lab');

    writeFileSync(path.join(dir, 'notes.txt'), 'mine');
    const processes = processesOf(root);
    process.kill(processes[0].pid, 'SIGKILL');
    await eventually(() => expect(stillRunning(processes.slice(0, 1))).to.deep.equal([]));
    expect(stillRunning(processes).join()).to.include('etcd');
    expect(labState(dir)).to.equal('abandoned');
    await lab.stop();
    expect((await reverify(['lab', 'down', '--dir', dir])).all).to.equal(`No lab is running in ${dir}.`);
    expect(stillRunning(processes)).to.deep.equal([]);
    expect(readdirSync(dir)).to.deep.equal(['notes.txt']);
  });

  it('goes when the process that it is tied to is killed', async () => {
    const script = `
      const { startLab } = await import(${JSON.stringify(import.meta.resolve('../../lab/index.ts'))});
      await startLab({ dir: process.env.DIR, profile: 'azure-vmss', workers: 1, tied: true });
      console.log('ready');
      process.stdin.resume();`;
    const args = ['--import', import.meta.resolve('tsx'), '--input-type=module', '-e', script];
    const caller = execa(process.execPath, args, { cwd: root, env: { DIR: dir } });
    await Promise.race([once(caller.stdout, 'data'), caller]);
    const lab = { oc: path.join(dir, 'bin/oc'), kubeconfig: path.join(dir, 'kubeconfig') };
    expect((await ocJson(lab, ['get', 'nodes'])).items[0].spec.providerID).to.include('/virtualMachineScaleSets/');
    const processes = processesOf(root);
    expect(processes).to.have.length.of.at.least(5);
    caller.kill('SIGKILL');
    await eventually(() => expect(stillRunning(processes)).to.deep.equal([]));
    expect(existsSync(dir)).to.equal(false);
  });
});
