// What OpenShift's configuration lets go in one direction only.
import { defineKind, type Kind } from 'reverify';
import {
  changes,
  clusterVersions,
  describeSubject,
  effectsOn,
  groupOf,
  valueAt,
  type EffectRule,
} from 'reverify/domain';
import { oneWay } from 'reverify/kubernetes';

const config = (kind: string): Kind => defineKind('config.openshift.io/v1', kind);
const operator = (kind: string): Kind => defineKind('operator.openshift.io/v1', kind);

const registry = effectsOn(defineKind('imageregistry.operator.openshift.io/v1', 'Config'), (write) => {
  const state = (...path: string[]): unknown => valueAt(write.after, ['spec', ...path, 'managementState']);
  if (!write.before || !write.after) return undefined;
  if (changes(write, 'spec') && valueAt(write.before, ['spec', 'storage', 'emptyDir']))
    return { permanent: 'restarts an image registry that keeps its images in its pod', undo: true };
  if (changes(write, 'spec', 'storage'))
    return { permanent: "changes the image registry's storage, which holds its images" };
  return changes(write, 'spec', 'managementState') && state() === 'Removed' && state('storage') !== 'Unmanaged'
    ? { permanent: 'removes the image registry, and with it every image that it stores', undo: true }
    : undefined;
});

const installedOperators = defineKind('operators.coreos.com/v1alpha1', 'ClusterServiceVersion');

/** OLM keeps the operator when its Subscription goes, and its CRDs in any case. */
const subscriptions = effectsOn(defineKind(installedOperators.apiVersion, 'Subscription'), async (write, cluster) => {
  const { subject, before, after, ours } = write;
  if (!before) return { permanent: `installs an operator through ${describeSubject(subject)}, and its CRDs stay` };
  if (after)
    return !ours && changes(write, 'spec')
      ? { permanent: `may upgrade an operator through ${describeSubject(subject)}` }
      : undefined;
  const name = ours && valueAt(before, ['status', 'installedCSV']);
  const object =
    typeof name === 'string'
      ? await cluster.find(installedOperators, { namespace: subject.namespace, name })
      : undefined;
  const isNew = (object?.metadata.creationTimestamp ?? '') >= (before.metadata.creationTimestamp ?? '');
  return object && isNew ? { dependents: [{ kind: installedOperators, object }] } : undefined;
});

export const effects: EffectRule[] = [
  registry,
  subscriptions,
  oneWay(config('FeatureGate'), ['spec'], 'reboots every node and bars upgrades through'),
  oneWay(clusterVersions, ['spec', 'desiredUpdate'], 'upgrades the cluster through'),
  oneWay(clusterVersions, ['spec', 'capabilities'], 'changes the capabilities of'),
  oneWay(clusterVersions, ['spec', 'overrides'], 'sets overrides in'),
  oneWay(config('APIServer'), ['spec', 'tlsAdherence'], 'sets tlsAdherence in'),
  oneWay(config('Network'), ['spec', 'serviceNodePortRange'], 'widens the range of node ports in'),
  oneWay(config('Network'), ['spec', 'networkType'], 'migrates the network plugin through'),
  ...[config, operator].map((kindOf) =>
    oneWay(kindOf('Network'), ['spec', 'clusterNetwork'], 'changes the pod network in'),
  ),
  oneWay(operator('Etcd'), ['spec', 'backendQuotaGiB'], 'raises the storage quota of'),
  oneWay(operator('IngressController'), ['spec', 'endpointPublishingStrategy'], 'replaces the load balancer of'),
  oneWay(operator('MachineConfiguration'), ['spec', 'managedBootImages'], 'has the MachineSets rewritten through'),
  effectsOn(config('Authentication'), (write) =>
    changes(write, 'spec', 'type') && ['OIDC', 'None'].includes(valueAt(write.after, ['spec', 'type']) as string)
      ? { permanent: 'removes the OAuth servers, and with them every login' }
      : undefined,
  ),
  effectsOn(config('Node'), (write) => ({ stepwise: changes(write, 'spec', 'workerLatencyProfile') })),
  {
    assess: ({ subject, before }) =>
      !before && subject.name === 'cluster' && groupOf(subject) === 'config.openshift.io'
        ? { permanent: `creates ${describeSubject(subject)}, which may never be deleted`, undo: false }
        : undefined,
  },
];

/** As for Kubernetes' own. A TemplateInstance is not among them, since it may create anything. */
export const ordinary = [
  'deploymentconfigs.apps',
  'builds.build',
  'buildconfigs.build',
  'imagestreams.image',
  'imagestreamimports.image',
  'imagestreammappings.image',
  'imagestreamtags.image',
  'imagetags.image',
  'roles.authorization',
  'rolebindings.authorization',
  'routes.route',
  'templates.template',
].map((resource) => `${resource}.openshift.io`);
