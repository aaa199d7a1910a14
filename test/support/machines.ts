// Objects of the Machine API and of Hive, as a healthy cluster has them.
import { expect } from 'chai';

const namespace = 'openshift-machine-api';
const setLabel = 'machine.openshift.io/cluster-api-machineset';
const apiVersion = 'machine.openshift.io/v1beta1';

export function machineSet(name: string, replicas: number, { labels = {}, template = {}, status = {} } = {}): any {
  return {
    apiVersion,
    kind: 'MachineSet',
    metadata: { namespace, name, labels, generation: 1 },
    spec: { replicas, selector: { matchLabels: { [setLabel]: name } }, template: { spec: {}, ...template } },
    status: { replicas, readyReplicas: replicas, availableReplicas: replicas, observedGeneration: 1, ...status },
  };
}

export function machine(name: string, status: object, labels: object = {}): any {
  const metadata = { namespace, name, labels, creationTimestamp: new Date().toISOString() };
  return { apiVersion, kind: 'Machine', metadata, spec: {}, status };
}

export const ofMasters = { 'machine.openshift.io/cluster-api-machine-type': 'master' };

export function node(name: string, roles: string[], ready = 'True'): any {
  const labels = Object.fromEntries(roles.map((role) => [`node-role.kubernetes.io/${role}`, '']));
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels },
    status: { conditions: [{ type: 'Ready', status: ready }] },
  };
}

export function clusterDeployment(name: string, { metadata = {}, spec = {}, status = {} } = {}): any {
  const clusterMetadata = { clusterID: `id-of-${name}`, adminKubeconfigSecretRef: { name: `${name}-admin` } };
  return {
    apiVersion: 'hive.openshift.io/v1',
    kind: 'ClusterDeployment',
    metadata: { namespace: 'team', name, ...metadata },
    spec: { installed: true, platform: { openstack: {} }, clusterMetadata, ...spec },
    status: { conditions: [{ type: 'Unreachable', status: 'False' }], ...status },
  };
}

export function machinePool(deployment: string, name: string, spec: object): any {
  return {
    apiVersion: 'hive.openshift.io/v1',
    kind: 'MachinePool',
    metadata: { namespace: 'team', name: `${deployment}-${name}` },
    spec: { name, clusterDeploymentRef: { name: deployment }, platform: { openstack: { flavor: 'large' } }, ...spec },
  };
}

/** As the spec of HIVE-2279 asserts: each MachineSet has these labels and taints, and no others of their prefixes. */
export function expectEntries(pool: any, ...keys: string[]) {
  for (const { labels, taints } of pool.entries(...keys.map((key) => key.replace(/\/.*/, '/'))))
    expect({ labels, taints }).to.deep.equal({ labels: keys, taints: keys });
}
