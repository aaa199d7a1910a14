// Pools, nodes and configs for the mock API.
import type { Cluster } from '../../core/cluster/cluster.ts';
import type { Scope } from '../../core/scenario/scope.ts';
import { MockApi } from './mock-api.ts';
import { clusterAt, inScope } from './scope.ts';

export const group = 'machineconfiguration.openshift.io';
export const role = (name: string) => ({ [`node-role.kubernetes.io/${name}`]: '' });

export const object = (apiVersion: string, kind: string, name: string, rest: any = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

/** Its status counts one node. */
export const pool = (name: string, spec = {}, updated = 1) =>
  object(`${group}/v1`, 'MachineConfigPool', name, {
    metadata: { labels: { pool: name } },
    spec: {
      configuration: { name: `rendered-${name}` },
      nodeSelector: { matchLabels: role(name) },
      machineConfigSelector: {
        matchExpressions: [
          { key: `${group}/role`, operator: 'In', values: name === 'master' ? [name] : ['worker', name] },
        ],
      },
      ...spec,
    },
    status: { machineCount: 1, updatedMachineCount: updated, readyMachineCount: updated },
  });

export function node(
  name: string,
  roles: string[],
  { current = `rendered-${roles[0]}`, desired = '', more = {} } = {},
) {
  const annotations = {
    [`${group}/currentConfig`]: current,
    [`${group}/desiredConfig`]: desired || current,
    [`${group}/state`]: 'Done',
    ...more,
  };
  return object('v1', 'Node', name, {
    metadata: { annotations, labels: Object.assign({}, ...roles.map(role)) },
    spec: {},
    status: { capacity: { cpu: '4' }, conditions: [{ type: 'Ready', status: 'True' }] },
  });
}

export const machineConfig = (name: string, of: string, spec = {}) =>
  object(`${group}/v1`, 'MachineConfig', name, { metadata: { labels: { [`${group}/role`]: of } }, spec });

export const kubeletConfig = (name: string, of: string, settings = {}) =>
  object(`${group}/v1`, 'KubeletConfig', name, {
    spec: { machineConfigPoolSelector: { matchLabels: { pool: of } }, kubeletConfig: settings },
  });

export const usual = [pool('master'), pool('worker'), node('m1', ['master']), node('w1', ['worker'])];

export async function onMock<T>(
  objects: object[],
  work: (cluster: Cluster, mock: MockApi, scope: Scope) => Promise<T>,
  deadlines = {},
): Promise<T> {
  const mock = await MockApi.start(objects);
  const settings = { deadlines: { poolQuiet: '20ms', ...deadlines } };
  return inScope(settings, (scope) => work(clusterAt(mock.url, scope), mock, scope)).finally(() => mock.stop());
}
