import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { leavingNoTrace, resultsIn, reverify, runOn, scratch, useLab } from '../../support/cli.ts';
import { oc, ocCreate, ocJson } from '../../support/lab.ts';

describe('a Hive hub and its cluster', () => {
  const lab = useLab({ profile: 'openstack' });
  const hub = () => ({ oc: lab.oc, kubeconfig: lab.hubKubeconfig! });
  /** Settings with no target, and on the hub only what the docs list, in the deployment's namespace. */
  let hubAlone: string;

  before(async () => {
    const rules = [
      { apiGroups: ['hive.openshift.io'], resources: ['clusterdeployments'], verbs: ['get', 'list', 'watch'] },
      {
        apiGroups: ['hive.openshift.io'],
        resources: ['machinepools'],
        verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
      },
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['lab-admin-kubeconfig'], verbs: ['get'] },
      { apiGroups: [''], resources: ['configmaps'], verbs: ['create'] },
      {
        apiGroups: [''],
        resources: ['configmaps'],
        resourceNames: ['reverify-lab'],
        verbs: ['get', 'list', 'watch', 'update', 'delete'],
      },
    ];
    const metadata = { namespace: 'nightly', name: 'qa' };
    await ocCreate(hub(), { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata, rules });
    await oc(hub(), ['create', 'rolebinding', 'qa', '-n', 'nightly', '--role=qa', '--user=qa']);
    const kubeconfig = parse(readFileSync(lab.hubKubeconfig!, 'utf8'));
    kubeconfig.users[0].user.as = 'qa';
    const folder = scratch();
    writeFileSync(join(folder, 'hub'), stringify(kubeconfig));
    const { deadlines, heartbeat } = parse(readFileSync(lab.settingsFile, 'utf8'));
    hubAlone = join(folder, 'reverify.yaml');
    writeFileSync(
      hubAlone,
      stringify({ hubKubeconfig: 'hub', hive: { clusterDeployment: 'nightly/lab' }, deadlines, heartbeat }),
    );
  });

  it('runs only the Hive checks with a hub alone, and keeps the Secret out of the reports', async () => {
    const out = scratch();
    const components = ['--component', 'Hive', '--component', 'Installer'];
    const { exitCode, all } = await leavingNoTrace(lab, () =>
      reverify(['run', '--config', hubAlone, '--allow-disruption', '--out', out, ...components]),
    );
    expect(exitCode, all).to.equal(0);
    const { verdict, check } = resultsIn(out);
    expect(Object.fromEntries(verdict.bugs.map(({ id, status }) => [id, status]))).to.eql({
      'BZ-1697968': 'skipped',
      'BZ-1880443': 'passed',
      'HIVE-2279': 'passed',
    });
    expect(check('BZ-1697968').reason).to.include('With a hub alone');
    expect(verdict.clusters.map(({ platform }) => platform)).to.eql(['OpenStack']);
    const [chart] = check('BZ-1880443').steps.flatMap(({ charts }) => charts);
    expect(chart.series.map(({ points }) => points.map(({ value }) => value))).to.eql([
      [3, 2, 3],
      [3, 2, 3],
    ]);

    const key = parse(readFileSync(lab.kubeconfig, 'utf8')).users[0].user['client-key-data'];
    const { data } = await ocJson(hub(), ['get', 'secret', '-n', 'nightly', 'lab-admin-kubeconfig']);
    const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const written = all + files.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8')).join();
    expect([key, data.kubeconfig].map((secret) => written.includes(secret.slice(-200, -100)))).to.eql([false, false]);
  });

  it('locks the target too, and is restored from the hub alone after a kill', () =>
    leavingNoTrace(lab, async () => {
      const run = reverify([
        'run',
        '--config',
        hubAlone,
        '--allow-disruption',
        '--out',
        scratch(),
        '--bug',
        'BZ-1880443',
      ]);
      let printed = '';
      run.all.on('data', (chunk) => (printed += chunk).includes('As many are current') && run.kill('SIGKILL'));
      expect((await run).signal, printed).to.equal('SIGKILL');
      expect(await oc(lab, ['get', 'configmap', '-n', 'kube-system', 'reverify-ledger', '-o', 'name'])).to.include(
        'ledger',
      );

      const withoutHub = await reverify(['restore', '--kubeconfig', lab.kubeconfig]);
      expect([withoutHub.exitCode, withoutHub.all.includes('ClusterDeployment nightly/lab')], withoutHub.all).to.eql([
        3,
        true,
      ]);

      const { exitCode, all } = await reverify(['restore', '--config', hubAlone]);
      expect(exitCode, all).to.equal(0);
      const { items } = await ocJson(lab, ['get', 'machinesets', '-A']);
      expect(items.map(({ status }) => status.readyReplicas)).to.eql([3]);
    }));

  it("finds the target's deployment by its id, and is broken without a change while that is paused", async () => {
    await oc(hub(), ['annotate', 'cd', '-n', 'nightly', 'lab', 'hive.openshift.io/syncset-pause=true']);
    const { exitCode, verdict } = await leavingNoTrace(lab, () => runOn(lab, ['--component', 'Hive']));
    expect(exitCode).to.equal(3);
    const outcome =
      'broken: ClusterDeployment nightly/lab is paused by the annotation hive.openshift.io/syncset-pause.';
    expect(verdict.checks.map(({ status, reason }) => `${status}: ${reason}`)).to.eql([outcome, outcome]);
  });
});
