// What is someone else's, against a real API server and its controllers.
import { expect } from 'chai';
import { expectOutcomes, leakedBy, specOf } from '../../support/checks.ts';
import { leavingNoTrace, noPage, resultsIn, reverify, runOn, scratch, useLab } from '../../support/cli.ts';
import { oc, ocCreate, ocJson } from '../../support/lab.ts';
import { giveOthersObjects } from '../../support/others-objects.ts';
import { ownSpec, restoreOn } from '../../support/running.ts';

const creating = (...objects: object[]) =>
  objects.map((object) => `await oc({ input: ${JSON.stringify(object)} })\`create -f -\`;`).join('\n');
const admission = 'admissionregistration.k8s.io/v1';

describe("other people's things", () => {
  const lab = useLab();
  before(() => giveOthersObjects(lab));
  const names = (what: string, ...more: string[]) => oc(lab, ['get', what, '-o', 'name', ...more]);

  it('get no command without consent, while the same is contained in our own', async () => {
    const group = 'ours.example.com';
    const version = { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } };
    const spec = specOf({
      debug: 'await oc`debug ${await worker(oc)} --image=any -- touch /host/etc/ours`;',
      exec: 'await oc`exec -n theirs deployment/busy -c first -- true`;',
      'a command on a node': `const { ClusterNode } = await import('reverify/node');
        await new ClusterNode(cluster, (await worker(oc)).slice(5)).run('true');`,
      'our CRD': `${creating({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `things.${group}` },
        spec: { group, scope: 'Namespaced', names: { kind: 'Thing', plural: 'things' }, versions: [version] },
      })}
        await oc\`wait crd/things.${group} --for=condition=Established\`;
        await eventually(() => cluster.list(defineKind('${group}/v1', 'Thing')));
        await cluster.change.create(defineKind('${group}/v1', 'Thing'), { metadata: { name: 'one', namespace: await oc.namespace() } });`,
      'an open call': 'expect(1).to.equal(1); oc`get nodes --watch`;',
      'an unheard error': 'oc`get node none`; await oc`get nodes --watch`;',
    });
    const out = scratch();
    await leavingNoTrace(lab, () =>
      reverify(['run', '--config', lab.settingsFile, '--out', out, ...spec], { env: noPage }),
    );
    expectOutcomes(resultsIn(out), {
      debug: /^skipped: This check runs Pod .* that is privileged.*--allow-disruption/,
      exec: /^skipped: This check runs a command in Pod theirs\/busy-.*--allow-disruption/,
      'a command on a node': /^skipped: This check runs a command on node .*--allow-disruption/,
      'our CRD': /^passed/,
      'an open call': /^broken: The check ended while `oc get nodes --watch` was still running/,
      'an unheard error': /^broken: Nothing was waiting for this error.*oc get node none/s,
    });
    expect(await names('crds')).to.not.include(group);
  });

  it('are as they were after our Secrets, roles, workloads, policies and webhooks', async () => {
    const labels = { app: 'ours' };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: 'c', image: 'any' }], terminationGracePeriodSeconds: 0 },
    };
    const claim = {
      metadata: { name: 'data' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    };
    const rules = [
      { operations: ['UPDATE', 'DELETE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'] },
    ];
    const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'theirs', name: 'applied' } };
    const applying = (metadata: object) =>
      `oc({ input: ${JSON.stringify({ ...settings, metadata: { ...settings.metadata, ...metadata } })} })`;
    const spec = specOf({
      secrets: `await oc\`set data -n theirs secret/settings key=ours\`;
        await oc\`create clusterrolebinding ours --clusterrole=view --user=bob\`;
        await oc\`patch clusterrolebinding system:basic-user --type=json -p \${'[{"op":"add","path":"/subjects/-","value":{"kind":"User","name":"bob"}}]'}\`;`,
      workloads: `${creating({
        apiVersion: 'apps/v1',
        kind: 'StatefulSet',
        metadata: { namespace: 'theirs', name: 'ours' },
        spec: { selector: { matchLabels: labels }, template, volumeClaimTemplates: [claim] },
      })}
        await eventually(() => oc\`get -n theirs pvc/data-ours-0 pod/ours-0\`);
        await oc\`scale -n theirs deployment/web --replicas=2\`;
        await cluster.settled();
        expect((await oc\`get -n theirs deployment/web -o jsonpath={.status.readyReplicas}\`).stdout).to.equal('2');`,
      'a node port': `await oc\`patch -n theirs service/open -p \${'{"spec":{"ports":[{"name":"ours","port":81}]}}'}\`;`,
      'a StatefulSet that gets stuck': `await oc\`patch -n theirs statefulset/db -p \${'{"spec":{"template":{"spec":{"nodeSelector":{"no":"node"}}}}}'}\`;
        await eventually(() => oc\`wait -n theirs pod/db-0 --for=condition=PodScheduled=false --timeout=2s\`);`,
      'the label': `await ${applying({ labels })}\`apply -f -\`;
        await ${applying({})}\`apply -f -\`;
        expect((await oc\`get -n theirs configmaps -l app=ours -o name\`).stdout).to.equal('');
        await ${applying({ name: 'served' })}\`apply --server-side -f -\`;
        await ${applying({ name: 'served' })}\`diff --server-side -f -\`;`,
      'a policy that refuses the ledger': `await oc\`create -n theirs configmap protected\`;
        ${creating(
          {
            apiVersion: admission,
            kind: 'ValidatingAdmissionPolicy',
            metadata: { name: 'ours' },
            spec: { matchConstraints: { resourceRules: rules }, validations: [{ expression: 'false' }] },
          },
          {
            apiVersion: admission,
            kind: 'ValidatingAdmissionPolicyBinding',
            metadata: { name: 'ours' },
            spec: { policyName: 'ours', validationActions: ['Deny'] },
          },
        )}
        await eventually(async () => expect((await oc({ reject: false })\`delete -n theirs configmap protected --dry-run=server\`).stderr).to.include('denied'));`,
    });
    const state = async () => [
      await names('pvc,pods,statefulsets', '-n', 'theirs'),
      await names('secrets,validatingadmissionpolicies,clusterrolebindings', '-n', 'kube-system'),
      (await ocJson(lab, ['get', 'clusterrolebinding', 'system:basic-user'])).subjects,
      (await ocJson(lab, ['get', '-n', 'theirs', 'secret/settings'])).data,
      (await ocJson(lab, ['get', '-n', 'theirs', 'service/open'])).spec.ports,
    ];
    await oc(lab, ['create', '-n', 'theirs', 'service', 'nodeport', 'open', '--tcp=80']);
    const db = {
      selector: { matchLabels: { app: 'db' } },
      template: { ...template, metadata: { labels: { app: 'db' } } },
    };
    await ocCreate(lab, {
      apiVersion: 'apps/v1',
      kind: 'StatefulSet',
      metadata: { namespace: 'theirs', name: 'db' },
      spec: db,
    });
    await oc(lab, ['rollout', 'status', '-n', 'theirs', 'statefulset/db']);
    const before = await state();
    const run = await leavingNoTrace(lab, () => runOn(lab, spec, noPage));
    expect([run.exitCode, run.verdict.restored], run.output).to.deep.equal([0, true]);
    expect(await state()).to.deep.equal(before);
    expect(leakedBy(run, ['their-own-password', btoa('their-own-password')])).to.deep.equal([]);
  });

  it('keep our CRD while they use it, and the run says so', async () => {
    const group = 'shared.example.com';
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const thing = JSON.stringify({ apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name: 'theirs' } });
    const spec = specOf({
      'our CRD': `${creating({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `things.${group}` },
        spec: { group, scope: 'Cluster', names: { kind: 'Thing', plural: 'things' }, versions },
      })}
        await oc\`wait crd/things.${group} --for=condition=Established\`;
        const { execFileSync } = await import('node:child_process');
        execFileSync('${lab.oc}', ['--kubeconfig=${lab.kubeconfig}', 'create', '--raw=/apis/${group}/v1/things', '-f', '-'], { input: '${thing}' });`,
    });
    const run = await runOn(lab, spec, noPage);
    expect([run.exitCode, run.verdict.restored], run.output).to.deep.equal([3, false]);
    expect(run.output).to.include("is left in place, since deleting it deletes someone else's Thing theirs");
    await oc(lab, ['delete', '--raw', `/apis/${group}/v1/things/theirs`]);
    expect((await restoreOn(lab)).exitCode).to.equal(0);
    expect(await names('crds')).to.not.include(group);
  });

  it('are changed for good only on a disposable cluster, after every other check', async () => {
    await ocCreate(lab, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'theirs', name: 'doomed' } });
    const spec = ownSpec(`
      import { bug, check } from 'reverify';
      const about = { title: 'Ours', component: 'Test' };
      for (const id of ['A-1', 'A-2'])
        bug(id, about, () => {
          check('deletes', { permanent: true }, ({ oc }) => oc\`delete -n theirs configmap/doomed --ignore-not-found\`);
          check('reads', {}, ({ oc }) => oc\`get -n theirs configmap/doomed\`);
        });`);
    const statuses = ({ verdict }) => verdict.checks.map(({ title, status }) => `${title} ${status}`).sort();
    expect(statuses(await runOn(lab, spec, noPage))).to.deep.equal([
      'deletes skipped',
      'deletes skipped',
      'reads passed',
      'reads passed',
    ]);
    const run = await runOn(lab, [...spec, '--disposable'], noPage);
    expect(statuses(run)).to.deep.equal(['deletes passed', 'deletes passed', 'reads passed', 'reads passed']);
    expect([run.exitCode, run.verdict.restored], run.output).to.deep.equal([0, false]);
    expect(run.verdict.permanentChanges.join()).to.include('deletes ConfigMap theirs/doomed');
  });

  it('get a command once, even if the check then needs what another has', async () => {
    const spec = ownSpec(`
      import { bug, check, claim, expect, nodes } from 'reverify';
      import { ClusterNode } from 'reverify/node';
      const [thing, options] = [{ on: 'a thing', how: 'own' }, { beside: 'anything', disrupts: 'runs a command' }];
      let release;
      const held = new Promise((resolve) => (release = resolve));
      bug('A-1', { title: 'Ours', component: 'Test' }, () => {
        check('holds', options, async () => (claim(thing), expect(await held).to.equal(undefined)));
        check('runs', options, async ({ cluster }) => {
          const [{ metadata }] = await cluster.list(nodes, { labels: 'node-role.kubernetes.io/worker' });
          await new ClusterNode(cluster, metadata.name).run('true').finally(release);
          claim(thing);
        });
      });`);
    expectOutcomes(await leavingNoTrace(lab, () => runOn(lab, spec, noPage)), {
      holds: /^passed/,
      runs: /^broken: .*not started again, since it runs a command on node/s,
    });
  });
});
