// Every way in which oc writes, on the objects of `giveOthersObjects`. Each check sees its write take effect.
import { bug, check, expect } from 'reverify';

const settings = (name: string, data: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'theirs' },
  data,
});
const seen = async (oc, object: string, path: string) =>
  (await oc`get -n theirs ${object} -o jsonpath={${path}}`).stdout;
const containers = '.spec.template.spec.containers';

bug('OC-1', { title: 'Creates', component: 'Test' }, () => {
  check('create', {}, async ({ oc, cluster }) => {
    await oc`create -n theirs service clusterip typed --tcp=80`;
    const generated = { ...settings('', {}), metadata: { namespace: 'theirs', generateName: 'some-' } };
    await oc({ input: generated })`create -f -`;
    await oc({ input: settings('raw', {}) })`create --raw /api/v1/namespaces/theirs/configmaps -f -`;
    const { stdout } = await oc`get -n theirs services,configmaps -l reverify.io/run=${cluster.runId} -o name`;
    expect(stdout).to.match(/^service\/typed\nconfigmap\/raw\nconfigmap\/some-\w{5}$/);
  });

  check('apply', {}, async ({ oc }) => {
    await oc({ input: settings('settings', { a: 'client' }) })`apply -f -`;
    await oc({
      input: settings('settings', { a: 'client', b: 'server' }),
    })`apply --server-side --force-conflicts --field-manager=x -f -`;
    for (const a of ['1', '2']) await oc({ input: settings('applied', { a }) })`apply --server-side -f -`;
    expect(await seen(oc, 'configmap/settings', '.data')).to.equal('{"a":"client","b":"server"}');
    expect(await seen(oc, 'configmap/applied', '.data.a')).to.equal('2');
  });
});

bug('OC-2', { title: 'Edits', component: 'Test' }, () => {
  check('label, annotate and patch', {}, async ({ oc }) => {
    await oc`label -n theirs deployment/web app=ours tier=new --overwrite`;
    await oc`annotate -n theirs configmap/settings note=ours`;
    await oc`patch -n theirs configmap/settings --type=merge -p ${'{"data":{"a":null}}'}`;
    await oc`patch -n theirs deployment/web -p ${'{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}'}`;
    const removal = JSON.stringify([{ op: 'remove', path: '/spec/template/spec/containers/0' }]);
    await oc`patch -n theirs deployment/web --type=json -p ${removal}`;
    expect(await seen(oc, 'deployment/web', `${containers}[*].name`)).to.equal('second');
    expect(await seen(oc, 'configmap/settings', '.data')).to.equal('{"b":"was"}');
  });

  check('scale, set and replace', {}, async ({ oc }) => {
    await oc`scale -n theirs deployment/web --replicas=2`;
    await oc`set env -n theirs deployment/web -c second A=1`;
    await oc`set probe -n theirs deployment/web -c first --readiness --open-tcp=80`;
    await oc({ input: settings('settings', { c: 'put' }) })`replace -f -`;
    expect(await seen(oc, 'deployment/web', '.spec.replicas')).to.equal('2');
    expect(await seen(oc, 'deployment/web', `${containers}[1].env[0].value`)).to.equal('1');
  });
});

bug('OC-3', { title: 'Namespaces', component: 'Test' }, () => {
  check('finalizers', {}, async ({ oc }) => {
    const held = { ...settings('', {}), metadata: { name: 'held', finalizers: ['example.com/hold'] } };
    await oc({ input: held })`create -f -`;
    await oc({ input: held })`create -n theirs -f -`;
    await oc`create secret generic patched --from-literal=a=b`;
    await oc`patch secret patched --type=merge -p ${'{"metadata":{"finalizers":["example.com/later"]}}'}`;
    expect((await oc`get secret patched -o jsonpath={.metadata.finalizers}`).stdout).to.include('later');
  });

  check('new-project', {}, async ({ oc }) => {
    await oc`new-project another --description=Mine`;
    await oc`create rolebinding reader --clusterrole=view --user=bob`;
    expect((await oc`get rolebindings -n another -o name`).stdout).to.include('reader');
    const { stdout } = await oc`get namespace another -o jsonpath={.metadata.annotations.openshift\\.io/description}`;
    expect(stdout).to.equal('Mine');
  });
});

bug('OC-4', { title: 'Nodes', component: 'Test' }, () => {
  check('taint, cordon and drain', {}, async ({ oc }) => {
    const node = (await oc`get pods -n theirs -l app=busy -o jsonpath={.items[0].spec.nodeName}`).stdout;
    await oc`adm taint node ${node} ours=1:NoSchedule`;
    await oc`adm cordon ${node}`;
    const { stdout } = await oc`adm drain ${node} --ignore-daemonsets --pod-selector=app=busy`;
    expect(stdout).to.match(/pod\/busy-\S+ evicted/);
    expect(await seen(oc, `node/${node}`, '.spec.taints[*].key')).to.include('ours');
  });
});
