import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dated, type Manifest } from '../../api/kinds.ts';
import type { Setup } from '../../extension.ts';
import { clusterDeployments, machinePools } from './kinds.ts';

interface Managed {
  namespace: string;
  name: string;
  clusterID: string;
  infraID: string;
  replicas: number;
  powerState: 'Running' | 'Hibernating';
}

export const managedTarget = { namespace: 'nightly', name: 'lab' };

export const credentialsSecretOf = (deployment: string): string => `${deployment}-openstack-creds`;

function objectsOf({ namespace, name, clusterID, infraID, replicas, powerState }: Managed): Manifest[] {
  const asleep = powerState === 'Hibernating' ? 'True' : 'False';
  const openstack = { cloud: 'openstack', credentialsSecretRef: { name: credentialsSecretOf(name) } };
  const clusterMetadata = { clusterID, infraID, adminKubeconfigSecretRef: { name: `${name}-admin-kubeconfig` } };
  return [
    {
      ...clusterDeployments,
      metadata: { namespace, name },
      spec: {
        clusterName: name,
        baseDomain: 'lab.test',
        installed: true,
        powerState,
        platform: { openstack },
        clusterMetadata,
      },
      status: {
        powerState,
        conditions: dated(['Hibernating', 'Unreachable'].map((type) => ({ type, status: asleep }))),
      },
    },
    {
      ...machinePools,
      metadata: { namespace, name: `${name}-worker` },
      spec: {
        name: 'worker',
        clusterDeploymentRef: { name },
        replicas,
        platform: { openstack: { flavor: 'm1.xlarge' } },
      },
    },
  ];
}

/** The target as Hive installed it, and another team's cluster, which sleeps. */
export function hubObjects({ clusterId, infrastructureName, kubeconfig, workers }: Setup): Manifest[] {
  const ours = { ...managedTarget, clusterID: clusterId, infraID: infrastructureName };
  const theirs = { namespace: 'another-team', name: 'demo', clusterID: randomUUID(), infraID: 'demo-x7k2p' };
  const encoded = readFileSync(kubeconfig).toString('base64');
  return [
    ...objectsOf({ ...ours, replicas: workers, powerState: 'Running' }),
    ...objectsOf({ ...theirs, replicas: 3, powerState: 'Hibernating' }),
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: ours.namespace, name: `${ours.name}-admin-kubeconfig` },
      data: { kubeconfig: encoded, 'raw-kubeconfig': encoded },
    },
  ];
}
