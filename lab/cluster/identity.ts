// The objects by which a cluster says that it is OpenShift.
import { conditionColumns, conditionPath, minimalCrd } from '../api/crds.ts';
import { dated, timestamp, type Condition, type Kind, type Manifest } from '../api/kinds.ts';
import type { Setup } from '../extension.ts';
import { toolsImage } from './images.ts';

export const config = (kind: string): Kind => ({ apiVersion: 'config.openshift.io/v1', kind });
const imageStreams: Kind = { apiVersion: 'image.openshift.io/v1', kind: 'ImageStream' };

const clusterOperators = config('ClusterOperator');

const versionColumns = {
  Version: '.status.history[?(@.state=="Completed")].version',
  ...conditionColumns('Available', 'Progressing'),
  Since: conditionPath('Progressing', 'lastTransitionTime'),
  Status: conditionPath('Progressing', 'message'),
};

const operatorColumns = {
  Version: '.status.versions[?(@.name=="operator")].version',
  ...conditionColumns('Available', 'Progressing', 'Degraded'),
  Since: conditionPath('Available', 'lastTransitionTime'),
  // Not in the real CRD: OpenShift's API server adds it, from whichever condition is unwell.
  Message: conditionPath('Degraded', 'message'),
};

export const identityCrds = [
  minimalCrd(config('ClusterVersion'), { columns: versionColumns }),
  minimalCrd(clusterOperators, { shortNames: ['co'], columns: operatorColumns }),
  minimalCrd(config('Infrastructure')),
  minimalCrd(imageStreams, { namespaced: true, shortNames: ['is'] }),
];

function healthy(trouble: string, message?: string): Condition[] {
  return dated([
    { type: 'Available', status: 'True' },
    { type: 'Progressing', status: 'False', message },
    { type: trouble, status: 'False' },
  ]);
}

export function identity(setup: Setup, apiServerURL: string): Manifest[] {
  const { era, openshift: version, profile, clusterId, infrastructureName } = setup;
  const release = { version, image: `registry.lab.test/openshift/release:${version}` };
  const now = timestamp();
  const operators = ['authentication', 'dns', 'ingress', 'kube-apiserver', 'machine-api', 'machine-config', 'network'];
  // Making manifests writes the first; only an installer that also made the infrastructure writes the second.
  const installs = ['openshift-install-manifests', ...(profile.installation === 'ipi' ? ['openshift-install'] : [])];
  return [
    {
      ...config('ClusterVersion'),
      metadata: { name: 'version' },
      spec: { clusterID: clusterId },
      status: {
        desired: release,
        history: [{ ...release, state: 'Completed', startedTime: now, completionTime: now, verified: false }],
        conditions: healthy('Failing', `Cluster version is ${version}`),
        availableUpdates: [],
        observedGeneration: 1,
        versionHash: 'lab',
      },
    },
    {
      ...config('Infrastructure'),
      metadata: { name: 'cluster' },
      spec: {},
      status: {
        infrastructureName,
        apiServerURL,
        apiServerInternalURI: 'https://api-int.lab.test:6443',
        platform: profile.platform,
        platformStatus: { type: profile.platform, [profile.platform.toLowerCase()]: profile.platformStatus },
        ...(era === 'current' && {
          controlPlaneTopology: 'HighlyAvailable',
          infrastructureTopology: 'HighlyAvailable',
          cpuPartitioning: 'None',
        }),
      },
    },
    ...operators.map((name) => ({
      ...clusterOperators,
      metadata: { name },
      spec: {},
      status: { conditions: healthy('Degraded'), versions: [{ name: 'operator', version }] },
    })),
    ...installs.map((name) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace: 'openshift-config' },
      data: { invoker: 'user', version: `v${version}` },
    })),
    {
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'openshift-user-critical' },
      value: 1_000_000_000,
    },
    {
      ...imageStreams,
      metadata: { name: 'tools', namespace: 'openshift' },
      spec: {},
      status: {
        dockerImageRepository: '',
        tags: [
          {
            tag: 'latest',
            items: [{ created: now, dockerImageReference: toolsImage, image: toolsImage.split('@')[1], generation: 1 }],
          },
        ],
      },
    },
  ];
}
