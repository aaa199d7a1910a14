// What Hive's own MachinePool controller reads.
import { minimalCrd } from '../../api/crds.ts';
import type { Manifest } from '../../api/kinds.ts';
import type { ExternalOperator } from '../../extension.ts';
import { credentialsSecretOf, managedTarget } from './deployments.ts';
import { group } from './kinds.ts';

const labels = { 'control-plane': 'machinepool' };

/** The controller shares the pools out among this set's replicas. With none, a process outside the cluster has them all. */
const statefulSet: Manifest = {
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { namespace: 'hive', name: 'hive-machinepool', labels },
  spec: {
    replicas: 0,
    serviceName: 'hive-machinepool',
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [{ name: 'machinepool', image: 'registry.lab.test/hive' }] },
    },
  },
};

const credentials: Manifest = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: managedTarget.namespace, name: credentialsSecretOf(managedTarget.name) },
  stringData: { 'clouds.yaml': 'clouds:\n  openstack: {}\n' },
};

const nameLeases = { apiVersion: `${group}/v1`, kind: 'MachinePoolNameLease' };
const autoscalers = { apiVersion: 'autoscaling.openshift.io/v1beta1', kind: 'MachineAutoscaler' };

export const external: ExternalOperator = {
  deadlines: ['hiveSync'],
  parts: [
    {
      cluster: 'hub',
      crds: () => [minimalCrd(nameLeases, { namespaced: true })],
      seed: () => [statefulSet, credentials],
    },
    { cluster: 'target', crds: () => [minimalCrd(autoscalers, { namespaced: true })] },
  ],
};
