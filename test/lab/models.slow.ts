import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { execa } from 'execa';
import { parse } from 'yaml';
import type { Lab } from '../../lab/index.ts';
import { eventually, labStartMs, oc, ocCreate, ocJson, startTestLab } from '../support/lab.ts';
import { itRunsOrdinaryWorkloads } from './ordinary-workloads.ts';
import { itServesProjects } from './projects.ts';
import {
  conditionsOf,
  createKubeletConfig,
  createPool,
  mco,
  nodeNames,
  onNode,
  processesOf,
  renderedFile,
  restrictedPod,
  stillRunning,
  untilRendered,
} from './support.ts';

const upstream = process.env.REVERIFY_UPSTREAM;
const holds = (object, type: string) => object.status.conditions.find((found) => found.type === type).status === 'True';

/** Starts a lab for the enclosing suite, and checks afterwards that stopping it leaves nothing. */
function withLab(options: object, use: (lab: Lab) => void) {
  let lab: Lab;
  before(async function () {
    this.timeout(labStartMs);
    use((lab = await startTestLab({ rebootTime: '100ms', ...options })));
  });
  after(async () => {
    const processes = processesOf(lab.dir);
    await lab.stop();
    expect(stillRunning(processes)).to.deep.equal([]);
    expect(existsSync(lab.dir)).to.equal(false);
  });
}

describe(`the lab today, on ${upstream ? "upstream's" : 'its own'} CRDs`, () => {
  let lab: Lab;
  let workers: string[];
  withLab({ crds: upstream && path.join(upstream, 'crds') }, (started) => (lab = started));
  before(async () => (workers = await nodeNames(lab, 'worker')));

  it('rolls a pool one node at a time, behind a stale Updated=True and a blocked eviction', async () => {
    await ocCreate(lab, restrictedPod('held', workers[1], 'sleep 600'));
    await oc(lab, ['wait', 'pod/held', '--for=condition=Ready']);
    await oc(lab, ['create', 'pdb', 'held', '--selector=app=held', '--min-available=1']);
    await oc(lab, ['label', 'mcp/worker', 'pool=worker']);
    const template =
      '{{.spec.configuration.name}} {{.status.configuration.name}} {{.status.readyMachineCount}} {{.status.unavailableMachineCount}}{{"\\n"}}';
    const watch = execa(lab.oc, ['get', 'mcp/worker', '--watch', '--template', template], {
      env: { KUBECONFIG: lab.kubeconfig },
      reject: false,
    });
    const seen: string[][] = [];
    void (async () => {
      for await (const line of watch) seen.push(line.split(' '));
    })();
    await eventually(() => expect(seen).not.to.have.length(0));
    const settings = { reservedSystemCPUs: '0,2', cpuManagerPolicy: 'static', systemReserved: { memory: '2Gi' } };
    await createKubeletConfig(lab, 'cpus', 'worker', settings);

    const logs = ['logs', '-n', 'openshift-machine-config-operator', '-l', 'k8s-app=machine-config-controller'];
    await eventually(async () => expect(await oc(lab, logs)).to.match(/evicting pods\/"held".*disruption budget/));
    expect((await ocJson(lab, ['get', 'node', workers[1]])).spec.unschedulable).to.equal(true);
    await oc(lab, ['delete', 'pdb', 'held']);
    const [original] = seen[0];
    await eventually(() => expect(seen.at(-1)![1]).not.to.equal(original));
    watch.kill();
    const [target] = seen.at(-1)!;
    expect(seen).to.deep.include([target, original, '3', '0']);
    expect(Math.max(...seen.map((row) => Number(row[3])))).to.equal(1);
    expect((await ocJson(lab, ['get', 'pods'])).items).to.deep.equal([]);
  });

  it('shows the change in the file, the journal, the allocatable and a pinned pod', async () => {
    const script = `cat /etc/kubernetes/kubelet.conf | grep -i reserved
      journalctl -b -o cat _SYSTEMD_UNIT=none.service + SYSLOG_IDENTIFIER=kubenswrapper | grep -o 'Size=.*' | cut -d' ' -f2
      journalctl -u kubelet | grep -c 'Started kubelet'; journalctl -b -u kubelet | grep -c 'Started kubelet'
      journalctl -b -t hyperkube; journalctl --follow; cat /etc/passwd; echo $?`;
    expect((await onNode(lab, workers[0], script)).split('\n')).to.deep.equal([
      ...['reservedSystemCPUs: 0,2', 'reserved="0,2"', '2', '1', '-- No entries --'],
      ...["journalctl: unrecognized option '--follow'", 'cat: /etc/passwd: No such file or directory', '1'],
    ]);
    const { capacity, allocatable } = (await ocJson(lab, ['get', 'node', workers[0]])).status;
    expect(allocatable.cpu).to.equal('2');
    expect(parseInt(capacity.memory) - parseInt(allocatable.memory)).to.equal((2048 + 100) * 1024);

    const resources = { limits: { cpu: '1', memory: '64Mi' } };
    await ocCreate(lab, restrictedPod('pinned', workers[0], 'cat /proc/self/status', { resources }));
    await oc(lab, ['wait', 'pod/pinned', '--for=jsonpath={.status.phase}=Succeeded']);
    expect(await oc(lab, ['logs', 'pinned'])).to.match(/^Cpus_allowed_list:\t1$/m);
  });

  itRunsOrdinaryWorkloads(() => lab);
  itServesProjects(() => lab);

  it('enforces Pod Security', async () => {
    const error = await oc(lab, ['run', 'plain', '--image=any']).catch((error) => error);
    expect(error.stderr).to.include('violates PodSecurity "restricted');
  });

  it('retries a config whose pool is labelled late, and lets configs replace one another', async () => {
    await createPool(lab, 'e2e', {});
    await createKubeletConfig(lab, 'first', 'e2e', { maxPods: 101, protectKernelDefaults: false, maxpods: 7 });
    await eventually(async () => expect(await conditionsOf(lab, 'first')).to.deep.equal(['Failure=True']));
    await oc(lab, ['label', 'mcp/e2e', 'pool=e2e']);
    const first = parse(await untilRendered(lab, 'e2e', 'maxPods: 101'));
    expect(first).not.to.have.any.keys('protectKernelDefaults', 'maxpods', 'reservedSystemCPUs');
    expect(await conditionsOf(lab, 'first')).to.deep.equal(['Failure=True', 'Success=True']);

    await createKubeletConfig(lab, 'second', 'e2e', { podsPerCore: 9 });
    expect(parse(await untilRendered(lab, 'e2e', 'podsPerCore'))).to.include({
      maxPods: 250,
      protectKernelDefaults: true,
    });
    const { metadata } = await ocJson(lab, ['get', 'kubeletconfig', 'second']);
    expect(metadata.finalizers).to.deep.equal(['99-e2e-generated-kubelet-1']);
    await oc(lab, ['delete', 'kubeletconfig', 'second']);
    await untilRendered(lab, 'e2e', 'maxPods: 101');
  });

  it('degrades a node whose pool is deleted under it', async () => {
    const notes = async () => (await ocJson(lab, ['get', 'node', workers[2]])).metadata.annotations;
    await oc(lab, ['label', 'node', workers[2], 'node-role.kubernetes.io/e2e=']);
    await eventually(async () => expect((await notes())[`${mco}/currentConfig`]).to.match(/^rendered-e2e-/));
    await oc(lab, ['patch', 'mcp/worker', '--type=merge', '-p', '{"spec":{"paused":true}}']);
    await oc(lab, ['delete', 'mcp/e2e']);
    await eventually(async () => expect((await notes())[`${mco}/reason`]).to.match(/"rendered-e2e-\w+" not found/));
  });

  it('keeps a node down, and its pool undegraded, when a reserved CPU does not exist', async () => {
    await oc(lab, ['label', 'mcp/master', 'pool=master']);
    await createKubeletConfig(lab, 'too-many', 'master', { reservedSystemCPUs: '0,9' });
    const down = async () => (await ocJson(lab, ['get', 'nodes'])).items.filter((node) => !holds(node, 'Ready'));
    await eventually(async () => expect(await down()).to.have.length(1));
    await sleep(1000);
    expect(await down()).to.have.length(1);
    const pool = await ocJson(lab, ['get', 'mcp/master']);
    expect(pool.status).to.include({ updatedMachineCount: 0, unavailableMachineCount: 1, degradedMachineCount: 0 });
  });
});

describe('the lab in the 4.3 era', () => {
  let lab: Lab;
  withLab({ era: '4.3', workers: 1 }, (started) => (lab = started));

  itRunsOrdinaryWorkloads(() => lab);
  itServesProjects(() => lab);

  it("has that time's server, names, files and log lines, also on masters", async () => {
    expect(JSON.parse(await oc(lab, ['get', '--raw', '/version'])).minor).to.match(/^17/);
    const pool = await ocJson(lab, ['label', 'mcp/master', 'pool=master']);
    await createKubeletConfig(lab, 'cpus', 'master', { reservedSystemCPUs: '0,1', cpuManagerPolicy: 'static' });
    await eventually(async () => {
      const { source } = (await ocJson(lab, ['get', 'mcp/master'])).status.configuration;
      expect(source.map(({ name }) => name)).to.include(`99-master-${pool.metadata.uid}-kubelet`);
    });
    expect(JSON.parse(await renderedFile(lab, 'master'))).to.include({
      reservedSystemCPUs: '0,1',
      syncFrequency: '0s',
    });
    const [master] = await nodeNames(lab, 'master');
    expect(await onNode(lab, master, 'journalctl -b -t hyperkube')).to.include('reserved 2 CPUs ("0-1") not available');
    const { items } = await ocJson(lab, ['get', 'pods', '-n', 'openshift-machine-config-operator']);
    expect(items.map(({ status }) => status.phase)).to.deep.equal(['Running']);
  });

  it("merges by name, so the worker pool's config beats that of a pool named e2e", async () => {
    await oc(lab, ['label', 'mcp/worker', 'pool=worker']);
    await Promise.all([createPool(lab, 'e2e', { pool: 'custom' }), createPool(lab, 'zz', { pool: 'custom' })]);
    await createKubeletConfig(lab, 'custom', 'custom', { maxPods: 102 });
    await untilRendered(lab, 'e2e', '"maxPods": 102');
    await createKubeletConfig(lab, 'theirs', 'worker', { maxPods: 101 });
    await untilRendered(lab, 'e2e', '"maxPods": 101');
    await untilRendered(lab, 'zz', '"maxPods": 102');
  });
});

describe('the lab with faults', () => {
  let lab: Lab;
  const bugs = ['bz-1779348', 'BZ-1840881', 'BZ-1841358', 'BZ-1946513', 'OCPBUGS-14399'];
  withLab({ faults: [...bugs, 'pool-degraded', 'debug-image-missing'] }, (started) => (lab = started));

  it('is sick', async () => {
    const { items } = await ocJson(lab, ['get', 'mcp', 'master', 'worker']);
    expect(items.map((pool) => holds(pool, 'Degraded'))).to.deep.equal([false, true]);
    const [node] = await nodeNames(lab, 'worker');
    const debugPod = await ocJson(lab, ['debug', `node/${node}`, '--to-namespace=openshift']);
    const { metadata } = await ocCreate(lab, debugPod);
    const reason = 'jsonpath={.status.containerStatuses[0].state.waiting.reason}';
    const look = () => oc(lab, ['get', 'pod', metadata.name, '-n', metadata.namespace, '-o', reason]);
    await eventually(async () => expect(await look()).to.equal('ImagePullBackOff'));
  });

  it('has the bugs', async () => {
    await createKubeletConfig(lab, 'early', 'late', { maxPods: 103 });
    await eventually(async () => expect(await conditionsOf(lab, 'early')).to.deep.equal(['Failure=True']));
    await Promise.all([createPool(lab, 'late'), createPool(lab, 'e2e')]);

    const lost = { reservedSystemCPUs: '0', protectKernelDefaults: false, systemReserved: { memory: '2Gi' } };
    await createKubeletConfig(lab, 'first', 'e2e', { maxPods: 101, ...lost });
    const conf = parse(await untilRendered(lab, 'e2e', 'maxPods: 101'));
    expect(conf).to.include({ protectKernelDefaults: true }).but.not.have.property('reservedSystemCPUs');
    expect(await renderedFile(lab, 'e2e', '/etc/node-sizing-enabled.env')).to.include('MEMORY=1Gi');
    expect(await conditionsOf(lab, 'first')).to.deep.equal(['Success=True']);

    await createKubeletConfig(lab, 'second', 'e2e', { maxPods: 102 });
    await untilRendered(lab, 'e2e', 'maxPods: 102');
    await oc(lab, ['delete', 'kubeletconfig', 'second']);
    await untilRendered(lab, 'e2e', 'maxPods: 250');
    expect(await conditionsOf(lab, 'early')).to.deep.equal(['Failure=True']);
  });
});
