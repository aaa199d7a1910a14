// What the real Machine Config controller reads. On a cluster, the installer and other operators make it.
import { minimalCrd, type Crd } from '../../api/crds.ts';
import { namespaces, type Kind, type Manifest } from '../../api/kinds.ts';
import { config } from '../../cluster/identity.ts';
import type { Context, Setup, ExternalOperator } from '../../extension.ts';
import { group } from './kinds.ts';

const own = (kind: string): Kind => ({ apiVersion: `${group}/v1`, kind });
const machineConfigurations: Kind = { apiVersion: 'operator.openshift.io/v1', kind: 'MachineConfiguration' };
const pullSecret = { namespace: 'openshift-config', name: 'pull-secret' };

/** The controller copies every gate into kubelet.conf, and an upstream kubelet panics on one that it does not know. */
const kubeletGates = ['RotateKubeletServerCertificate', 'NodeLogQuery'];

function crds({ era }: Setup): Crd[] {
  const always = [
    ...['ControllerConfig', 'ContainerRuntimeConfig'].map(own),
    ...['FeatureGate', 'Image', 'Scheduler'].map(config),
    { apiVersion: 'operator.openshift.io/v1alpha1', kind: 'ImageContentSourcePolicy' },
  ].map((kind) => minimalCrd(kind));
  if (era === '4.3') return always;
  const clusterWide = [
    ...['MachineConfigNode', 'MachineOSConfig', 'MachineOSBuild', 'PinnedImageSet', 'InternalReleaseImage'].map(own),
    ...['Node', 'APIServer', 'ImageDigestMirrorSet', 'ImageTagMirrorSet', 'ClusterImagePolicy'].map(config),
    machineConfigurations,
  ];
  const namespaced = [config('ImagePolicy'), { apiVersion: 'machine.openshift.io/v1', kind: 'ControlPlaneMachineSet' }];
  return [
    ...always,
    ...clusterWide.map((kind) => minimalCrd(kind)),
    ...namespaced.map((kind) => minimalCrd(kind, { namespaced: true })),
  ];
}

function seed({ era, openshift: version }: Setup): Manifest[] {
  const singleton = (kind: Kind, spec = {}): Manifest => ({ ...kind, metadata: { name: 'cluster' }, spec });
  const featureGates = [{ version, enabled: kubeletGates.map((name) => ({ name })), disabled: [] }];
  return [
    { ...namespaces, metadata: { name: 'openshift-machine-config-operator' } },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: pullSecret,
      type: 'kubernetes.io/dockerconfigjson',
      stringData: { '.dockerconfigjson': '{"auths":{}}' },
    },
    singleton(config('Image')),
    singleton(config('Scheduler')),
    ...(era === '4.3'
      ? [singleton(config('FeatureGate'))]
      : [
          { ...singleton(config('FeatureGate')), status: { featureGates } },
          singleton(config('Node')),
          singleton(config('APIServer')),
          singleton(machineConfigurations, { managementState: 'Managed' }),
        ]),
  ];
}

async function createControllerConfig({ api, era, openshift, profile }: Context): Promise<void> {
  const infrastructure = await api.get(config('Infrastructure'), 'cluster');
  const metadata = { name: 'cluster' };
  const osImage = `registry.lab.test/openshift/os:${openshift}`;
  const authority = Buffer.from(api.credentials.ca).toString('base64');
  // The real CRD requires even the fields that are null.
  const spec = {
    clusterDNSIP: '172.30.0.10',
    cloudProviderConfig: '',
    kubeAPIServerServingCAData: authority,
    rootCAData: authority,
    additionalTrustBundle: null,
    proxy: null,
    images: {},
    pullSecret,
    infra: { ...infrastructure, metadata },
    ...(era === '4.3'
      ? { platform: profile.platform.toLowerCase(), etcdDiscoveryDomain: 'lab.test', osImageURL: osImage }
      : {
          baseOSContainerImage: osImage,
          releaseImage: `registry.lab.test/openshift/release:${openshift}`,
          ipFamilies: 'IPv4',
          dns: { ...config('DNS'), metadata, spec: { baseDomain: 'lab.test' } },
          network: { mtuMigration: null },
          cloudProviderCAData: null,
        }),
  };
  // The controller renders only from a config of its own version, and this is that of a build with none stamped in.
  const annotations = { [`${group}/generated-by-version`]: 'v0.0.0-was-not-built-properly' };
  await api.create({ ...own('ControllerConfig'), metadata: { name: 'machine-config-controller', annotations }, spec });
}

export const external: ExternalOperator = {
  deadlines: ['controller', 'configRetry', 'poolQuiet', 'nodeUpdate'],
  parts: [{ crds, seed, prepare: createControllerConfig }],
};
