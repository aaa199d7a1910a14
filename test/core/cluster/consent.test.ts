import { expect } from 'chai';
import fc from 'fast-check';
import { undo } from '../../../core/cluster/change/undo.ts';
import { defineKind, namespaces, pathOf } from '../../../core/cluster/kinds.ts';
import { changesNothing, targetOf } from '../../../core/cluster/oc/api-request.ts';
import { GuardedWrite } from '../../../core/cluster/oc/guarded-write.ts';
import { Relay } from '../../../core/cluster/oc/relay.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope } from '../../support/scope.ts';

const object = (type: string, place: string, more: any = {}) => {
  const [kind, apiVersion = 'v1'] = type.split(' ');
  const [name, namespace] = place.split('/').reverse();
  return { apiVersion, kind, ...more, metadata: { name, ...(namespace && { namespace }), ...more.metadata } };
};
const kindOf = ({ apiVersion, kind }) =>
  defineKind(apiVersion, kind, `${kind.toLowerCase()}s`.replace(/ys$/, 'ies').replace(/sss$/, 'sses'));
const pod = (place: string, spec: object = {}, container: object = {}) =>
  object('Pod', place, { spec: { containers: [{ name: 'c', ...container }], ...spec } });
const config = (kind: string, spec: object = {}) => object(`${kind} config.openshift.io/v1`, 'cluster', { spec });
const claims = { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: { storageClassName: 'fast' } }] };
const theirPod = {
  ...pod('shop/lone', { nodeName: 'n' }),
  metadata: { namespace: 'shop', name: 'lone', labels: { app: 'a' } },
};

const registryPod = object('Pod', 'openshift-image-registry/r', {
  metadata: { ownerReferences: [{ kind: 'ReplicaSet', name: 'r', controller: true }] },
  spec: { volumes: [{ name: 'registry-storage', emptyDir: {} }] },
});

const present = [
  registryPod,
  object('ClusterServiceVersion operators.coreos.com/v1alpha1', 'shop/theirs'),
  object('Namespace', 'shop'),
  object('Node', 'n', { spec: {} }),
  object('ConfigMap', 'shop/theirs', { data: { a: 'was' } }),
  object('Secret', 'shop/theirs', { data: { a: btoa('was') } }),
  object('Widget example.com/v1', 'shop/theirs', { spec: { size: 1 } }),
  object('Role rbac.authorization.k8s.io/v1', 'shop/theirs'),
  object('ClusterRole rbac.authorization.k8s.io/v1', 'theirs'),
  object('ImageStreamTag image.openshift.io/v1', 'shop/theirs'),
  object('CustomResourceDefinition apiextensions.k8s.io/v1', 'widgets.example.com'),
  object('PriorityClass scheduling.k8s.io/v1', 'high', { value: 1000 }),
  object('PriorityClass scheduling.k8s.io/v1', 'patient', { value: 1000, preemptionPolicy: 'Never' }),
  object('StorageClass storage.k8s.io/v1', 'kept', { reclaimPolicy: 'Retain' }),
  object('PersistentVolume', 'theirs', { spec: { storageClassName: 'manual' } }),
  object('StatefulSet apps/v1', 'shop/db', {
    spec: { replicas: 2, ...claims, persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } },
  }),
  object('Config imageregistry.operator.openshift.io/v1', 'cluster', { spec: { managementState: 'Managed' } }),
  object('Etcd operator.openshift.io/v1', 'cluster', { spec: { backendQuotaGiB: 8 } }),
  ...['APIServer', 'Authentication', 'FeatureGate', 'Network'].map((kind) => config(kind)),
  theirPod,
];
const theirs = (kind: string) => present.find((one) => one.kind === kind);

interface Write {
  object: any;
  /** A path and a value for an edit, or `delete`. Otherwise it is a creation. */
  how?: [string[], any] | 'delete';
}

const create = (made: object): Write => ({ object: made });
const edit = (kind: string, path: string, value: unknown): Write => ({
  object: theirs(kind),
  how: [path.split('.'), value],
});

/** As a spec writes it. */
const ways = {
  'cluster.change': ({ change }, { object, how }: Write) =>
    !how
      ? change.create(kindOf(object), object)
      : how === 'delete'
        ? change.delete(kindOf(object), object.metadata)
        : change.set(kindOf(object), object.metadata, ...how),
  oc: async (cluster, { object, how }: Write) => {
    const url = pathOf(kindOf(object), how ? object.metadata : { namespace: object.metadata.namespace });
    const patch = Array.isArray(how) && how[0].reduceRight((inner, key) => ({ [key]: inner }), how[1]);
    const [method, body] = !how ? ['POST', object] : patch ? ['PATCH', patch] : ['DELETE', {}];
    const request = { method, url, headers: {}, body: Buffer.from(JSON.stringify(body)) };
    await new GuardedWrite(cluster, new Relay(cluster.api, 30_000), request, targetOf(request)).answer();
  },
};

const definition = (group: string) =>
  object('CustomResourceDefinition apiextensions.k8s.io/v1', `things.${group}`, { spec: { group } });
const volumeClaim = (spec: object) => object('PersistentVolumeClaim', 'own/data', { spec });

const classes: Record<string, Record<string, Write>> = {
  contained: {
    'a ConfigMap of our own': create(object('ConfigMap', 'own/new')),
    'a role of our own': create(object('Role rbac.authorization.k8s.io/v1', 'own/new')),
    'an image tag of our own': create(object('ImageStreamTag image.openshift.io/v1', 'own/new:latest')),
    'a plain pod': create(pod('own/p', {}, { securityContext: { capabilities: { add: ['NET_BIND_SERVICE'] } } })),
    'a pod that never preempts': create(pod('own/p', { priorityClassName: 'patient' })),
    'a pod with a priority that names its node': create(pod('own/p', { priorityClassName: 'high', nodeName: 'n' })),
    'a claim of a new volume': create(volumeClaim({ storageClassName: 'fast' })),
    'another namespace': create(object('Namespace', 'another')),
    'a CRD of a new group': create(definition('new.example.com')),
    'an edit that changes nothing': edit('ConfigMap', 'data.a', 'was'),
  },
  disruptive: {
    'an unknown kind in our namespace': create(object('Widget example.com/v1', 'own/new')),
    'a ConfigMap in their namespace': create(object('ConfigMap', 'shop/new')),
    'a Secret in their namespace': create(object('Secret', 'shop/new')),
    'a cluster role': create(object('ClusterRole rbac.authorization.k8s.io/v1', 'new')),
    "a CRD of someone's group": create(definition('example.com')),
    "a CRD of the platform's": create(definition('gateway.networking.k8s.io')),
    "a namespace of the platform's": create(object('Namespace', 'openshift-new')),
    'a privileged pod': create(pod('own/p', {}, { securityContext: { privileged: true } })),
    'a pod on the host network': create(pod('own/p', { hostNetwork: true })),
    'a pod with a host port': create(pod('own/p', {}, { ports: [{ hostPort: 80 }] })),
    'a pod that may administer the network': create(
      pod('own/p', {}, { securityContext: { capabilities: { add: ['NET_ADMIN'] } } }),
    ),
    'a DaemonSet with a host path': create(
      object('DaemonSet apps/v1', 'own/d', {
        spec: { template: pod('p', { volumes: [{ hostPath: { path: '/' } }] }) },
      }),
    ),
    'a Service with an external address': create(object('Service', 'own/s', { spec: { externalIPs: ['192.0.2.1'] } })),
    'a label on a node': edit('Node', 'metadata.labels.a', 'b'),
    'their ConfigMap': edit('ConfigMap', 'data.a', 'ours'),
    'their Secret': edit('Secret', 'data.a', btoa('ours')),
    'their unknown object': edit('Widget', 'spec.size', 2),
    'their StatefulSet, scaled up': edit('StatefulSet', 'spec.replicas', 3),
    'the encryption of etcd': edit('APIServer', 'spec.encryption.type', 'aescbc'),
    "the registry's replicas": edit('Config', 'spec.replicas', 3),
  },
  permanent: {
    'deleting their ConfigMap': { object: theirs('ConfigMap'), how: 'delete' },
    'deleting their lone pod': { object: theirPod, how: 'delete' },
    'making their ConfigMap immutable': edit('ConfigMap', 'immutable', true),
    'a finalizer on their object': edit('Widget', 'metadata.finalizers', ['example.com/hold']),
    'their StatefulSet, scaled down with its claims': edit('StatefulSet', 'spec.replicas', 1),
    'a ReplicaSet that would adopt their pod': create(
      object('ReplicaSet apps/v1', 'shop/r', { spec: { selector: { matchLabels: { app: 'a' } } } }),
    ),
    'a pod that could preempt their lone pod': create(pod('own/p', { priorityClassName: 'high' })),
    'a claim that would bind their volume': create(volumeClaim({ storageClassName: 'manual' })),
    'a claim whose volume is kept': create(volumeClaim({ storageClassName: 'kept' })),
    'an image tag in their namespace': create(object('ImageStreamTag image.openshift.io/v1', 'shop/new:latest')),
    'moving their image tag': edit('ImageStreamTag', 'tag.name', 'other'),
    'removing the registry': edit('Config', 'spec.managementState', 'Removed'),
    "the registry's storage": edit('Config', 'spec.storage.emptyDir', {}),
    'installing an operator': create(object('Subscription operators.coreos.com/v1alpha1', 'own/s')),
    "deleting the pod that holds the registry's images": { object: registryPod, how: 'delete' },
    'a feature set': edit('FeatureGate', 'spec.featureSet', 'TechPreviewNoUpgrade'),
    'the range of node ports': edit('Network', 'spec.serviceNodePortRange', '30000-40000'),
    "etcd's quota": edit('Etcd', 'spec.backendQuotaGiB', 16),
    'an external login': edit('Authentication', 'spec.type', 'OIDC'),
    'a configuration that may never be deleted': create(config('ImageDigestMirrorSet')),
  },
};

describe('consent', () => {
  let mock: MockApi;
  const start = async () => {
    mock = await MockApi.start(present);
    mock.answers['/apis/example.com'] = { versions: [{ groupVersion: 'example.com/v1' }] };
  };
  afterEach(() => mock.stop());

  const inCheck = (settings: object, work: (cluster: any, scope: any) => Promise<unknown>) =>
    inScope({ allowDisruption: false, ...settings }, async (scope) => {
      const cluster = clusterAt(mock.url, scope);
      await cluster.change.create(namespaces, { metadata: { name: 'own' } });
      mock.requests.length = 0;
      return work(cluster, scope);
    }).then(
      () => 'sent',
      (error) => error.message,
    );
  /** A dry run of an image tag is carried out. */
  const writesSent = () =>
    mock.requests.filter(
      (line) => !/^GET|reverify-ledger/.test(line) && (!/dryRun/.test(line) || /imagestreamtags/.test(line)),
    );
  const needs = { contained: /^sent$/, disruptive: /--allow-disruption/, permanent: /--disposable/ };

  for (const [name, writes] of Object.entries(classes)) {
    for (const [what, write] of Object.entries(writes)) {
      it(`takes ${what} for ${name}`, async () => {
        for (const [way, send] of Object.entries(ways)) {
          if (way === 'oc') await mock.stop();
          await start();
          expect(await inCheck({}, (cluster) => send(cluster, write)), way).to.match(needs[name]);
          if (name !== 'contained') expect(writesSent(), way).to.deep.equal([]);
        }
      });
    }
  }

  it('breaks a check that says disrupts: false, with or without the flags', async () => {
    for (const settings of [{}, { allowDisruption: true, disposable: true }]) {
      if (settings.disposable) await mock.stop();
      await start();
      const write = (cluster, scope) => (
        (scope.writer.harmless = true),
        ways.oc(cluster, edit('Widget', 'spec.size', 2))
      );
      expect(await inCheck(settings, write)).to.include('the check says disrupts: false');
    }
  });

  it('names a permanent change and leaves it, and undoes the rest', async () => {
    await start();
    const end = await inCheck({ allowDisruption: true, disposable: true }, async (cluster) => {
      await ways.oc(cluster, edit('Widget', 'spec.size', 2));
      await ways.oc(cluster, edit('ConfigMap', 'immutable', true));
      expect(await undo(cluster)).to.deep.equal({ errors: [], conflicts: [] });
      expect(cluster.ledger.permanentChanges).to.deep.equal(['a test: it sets immutable on ConfigMap shop/theirs.']);
    });
    expect(end).to.equal('sent');
    const stored = (kind: string) => mock.all.find((one) => one.kind === kind && one.metadata.name === 'theirs');
    expect([stored('Widget').spec.size, stored('ConfigMap').immutable]).to.deep.equal([1, true]);
  });

  it("takes a spec's own dry run for a read, unless the server would carry it out", async () => {
    await start();
    const isRead = (path: string) => {
      const request = { method: 'POST', url: `${path}?dryRun=All`, headers: {}, body: Buffer.from('{}') };
      return changesNothing(request, targetOf(request));
    };
    expect(isRead('/api/v1/namespaces/a/configmaps')).to.equal(true);
    for (const path of [
      'project.openshift.io/v1/projectrequests',
      'image.openshift.io/v1/namespaces/a/imagestreamtags',
      'build.openshift.io/v1/namespaces/a/buildconfigs/b/instantiate',
      'user.openshift.io/v1/useridentitymappings',
    ])
      expect(isRead(`/apis/${path}`), path).to.equal(false);
  });

  it("never sends a write outside the run's own things without it, whatever the spec tries and catches", async () => {
    await start();
    const before = JSON.stringify(mock.all);
    const types = [...new Set(present.map(({ kind, apiVersion }) => `${kind} ${apiVersion}`))];
    const anyWrite = fc.oneof(
      fc.constantFrom(...Object.values(classes).flatMap((writes) => Object.values(writes))),
      fc
        .tuple(fc.constantFrom(...types), fc.constantFrom('own/x', 'shop/x', 'kube-system/x', 'x'))
        .map(([type, place]) => create(object(type, place))),
      fc.record({
        object: fc.constantFrom(...present),
        how: fc.oneof(
          fc.constant('delete' as const),
          fc.tuple(
            fc.constantFrom(['metadata', 'labels', 'x'], ['metadata', 'annotations', 'x'], ['spec', 'x'], ['x']),
            fc.string(),
          ),
        ),
      }),
    );
    const sent = new Set<string>();
    const property = fc.asyncProperty(
      fc.array(fc.tuple(fc.constantFrom(...Object.values(ways)), anyWrite), { maxLength: 4 }),
      async (writes) => {
        await inCheck({}, async (cluster) => {
          for (const [send, write] of writes) await send(cluster, write).catch(() => undefined);
        });
        writesSent().forEach((line) => sent.add(line.split('?')[0]));
        const isOurs = ({ metadata: { namespace, name, labels }, kind }) =>
          namespace === 'own'
            ? kind !== 'Widget'
            : name === 'reverify-ledger' ||
              (labels?.['reverify.io/run'] && /^(Namespace|CustomResourceDefinition)$/.test(kind));
        mock.all.filter(isOurs).forEach((ours) => mock.apply('DELETED', ours));
        expect(JSON.stringify(mock.all)).to.equal(before);
      },
    );
    await fc.assert(property, { seed: 20, numRuns: 150 });
    expect(sent.size, 'kinds of contained write that were sent').to.be.above(4);
  });
});
