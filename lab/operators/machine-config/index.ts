import { ageColumn, conditionColumns, minimalCrd } from '../../api/crds.ts';
import type { Operator } from '../../extension.ts';
import { bootstrap, installedObjects } from './bootstrap.ts';
import { startDrainController } from './drain-controller.ts';
import { kubeletConfigs, machineConfigs, pools } from './kinds.ts';
import { startKubeletConfigController } from './kubelet-config-controller.ts';
import { startNodeController } from './node-controller.ts';
import { startNodeDaemons } from './node-daemon.ts';
import { startRenderController } from './render-controller.ts';
import { external } from './external.ts';

const faults = [
  'BZ-1840881',
  'BZ-1841358',
  'BZ-1946513',
  'BZ-2041814',
  'OCPBUGS-2079',
  'OCPBUGS-4101',
  'OCPBUGS-14399',
  'OCPBUGS-31710',
  'OCPBUGS-33397',
  'OCPBUGS-41920',
  'OCPBUGS-60537',
  'pool-degraded',
];

const poolColumns = {
  Config: '.status.configuration.name',
  ...conditionColumns('Updated', 'Updating', 'Degraded'),
  MachineCount: '.status.machineCount',
  ReadyMachineCount: '.status.readyMachineCount',
  UpdatedMachineCount: '.status.updatedMachineCount',
  DegradedMachineCount: '.status.degradedMachineCount',
  ...ageColumn,
};

export default {
  profiles: ['aws-upi'],
  faults: [
    { name: 'BZ-1779348', profile: 'aws-upi', proof: { era: '4.3', flags: { pool: 'master' } } },
    ...faults.map((name) => ({ name, profile: 'aws-upi' })),
  ],
  crds: () => [
    minimalCrd(pools, { shortNames: ['mcp'], columns: poolColumns }),
    minimalCrd(machineConfigs, { shortNames: ['mc'], subresources: {} }),
    minimalCrd(kubeletConfigs),
  ],
  seed: installedObjects,
  external,
  settings: ({ workers }) => ({ deadlines: { poolQuiet: '3s' }, ...(workers > 2 && { maxWorkersOut: 2 }) }),
  pod: () => ({
    namespace: 'openshift-machine-config-operator',
    name: 'machine-config-controller',
    container: 'machine-config-controller',
    labels: { 'k8s-app': 'machine-config-controller' },
    role: 'master',
  }),

  async prepare(context) {
    await bootstrap(context);
    await startNodeDaemons(context);
  },

  async start(context) {
    const { api, era, faults, workers } = context;
    await startKubeletConfigController(context);
    await startRenderController(context);
    await startNodeController(context);
    if (era === 'current') await startDrainController(context);
    const view = await api.watch(pools);
    const degraded = faults.has('pool-degraded') ? Math.min(1, workers) : 0;
    await view.until(() => {
      const [master, worker] = [view.get('master')?.status, view.get('worker')?.status];
      return (
        master?.readyMachineCount === 3 &&
        worker?.degradedMachineCount === degraded &&
        (worker.readyMachineCount ?? 0) >= workers - degraded
      );
    });
  },
} satisfies Operator;
