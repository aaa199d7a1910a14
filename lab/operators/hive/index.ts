import { minimalCrd } from '../../api/crds.ts';
import type { Operator } from '../../extension.ts';
import { hubObjects } from './deployments.ts';
import { clusterDeployments, machinePools } from './kinds.ts';
import { startPoolController } from './pool-controller.ts';

const faults = {
  'BZ-1880443': 'Hive gives the OpenStack generator no credentials, so it makes no MachineSets and syncs nothing.',
  'HIVE-2279': "Hive merges a pool's labels and taints into its MachineSets, and keeps no record of which are its own.",
};

export default {
  profiles: ['openstack'],
  cluster: 'hub',
  faults: Object.entries(faults).map(([name, description]) => ({ name, profile: 'openstack', description })),
  crds: () => [
    minimalCrd(clusterDeployments, { namespaced: true, shortNames: ['cd'] }),
    minimalCrd(machinePools, { namespaced: true, columns: { PoolName: '.spec.name', Replicas: '.spec.replicas' } }),
  ],
  seed: hubObjects,
  settings: () => ({ deadlines: { hiveSync: '10s' } }),
  start: startPoolController,
} satisfies Operator;
