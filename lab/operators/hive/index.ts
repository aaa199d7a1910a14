import { minimalCrd } from '../../api/crds.ts';
import type { Operator } from '../../extension.ts';
import { machineSets, namespace } from '../machine-api/kinds.ts';
import { hubObjects } from './deployments.ts';
import { clusterDeployments, group, machinePools, poolLabel } from './kinds.ts';
import { startPoolController } from './pool-controller.ts';
import { external } from './external.ts';

const faults = ['BZ-1880443', 'HIVE-2279'];
const poolColumns = {
  PoolName: '.spec.name',
  ClusterDeployment: '.spec.clusterDeploymentRef.name',
  Replicas: '.spec.replicas',
};

export default {
  profiles: ['openstack'],
  cluster: 'hub',
  faults: faults.map((name) => ({ name, profile: 'openstack' })),
  crds: () => [
    minimalCrd(clusterDeployments, { namespaced: true, shortNames: ['cd'] }),
    minimalCrd(machinePools, { namespaced: true, columns: poolColumns }),
  ],
  hubGroups: [group, 'hiveinternal.openshift.io'],
  seed: hubObjects,
  external,
  settings: () => ({ deadlines: { hiveSync: '10s' } }),
  /** Hive labels the installer's MachineSets as it installs the cluster. */
  async prepare({ target }) {
    for (const set of await target.list(machineSets, { namespace }))
      await target.patch(set, { metadata: { labels: { [poolLabel]: 'worker' } } });
  },
  start: startPoolController,
} satisfies Operator;
