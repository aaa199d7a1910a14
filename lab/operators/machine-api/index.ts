import { ageColumn, minimalCrd } from '../../api/crds.ts';
import type { Operator, Setup } from '../../extension.ts';
import { stateDir } from '../../lifecycle/lab-dir.ts';
import { stack } from './ec2.ts';
import { machines, machineSets, namespace } from './kinds.ts';
import { startMachineController, untilMachinesSettle } from './machine-controller.ts';
import { startMachineSetController } from './machine-set-controller.ts';
import { machineOf, masterMachine, workerSet } from './manifests.ts';
import { writeUpiGuide } from './upi-guide.ts';
import { external } from './external.ts';

const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
const setColumns = {
  Desired: '.spec.replicas',
  Current: '.status.replicas',
  Ready: '.status.readyReplicas',
  Available: '.status.availableReplicas',
  ...ageColumn,
};

function upiSettings({ dir, faults }: Setup): object {
  const installer = stateDir(dir, 'installer');
  writeUpiGuide(installer, { beforeFix: faults.has('BZ-1697968') });
  const { subnet, securityGroup, instanceProfile, ami } = stack;
  return {
    installer,
    aws: { machineSet: { subnet: subnet.name, securityGroup: securityGroup.id, instanceProfile, ami } },
  };
}

export default {
  profiles: ['aws-upi', 'openstack'],
  faults: [
    { name: 'BZ-1697968', profile: 'aws-upi' },
    { name: 'BZ-2109258', profile: 'openstack' },
  ],
  crds: () => [
    minimalCrd(machines, { namespaced: true, columns: { Phase: '.status.phase', Node: '.status.nodeRef.name' } }),
    minimalCrd(machineSets, { namespaced: true, subresources: { status: {}, scale }, columns: setColumns }),
  ],
  seed(setup) {
    const { profile, faults, infrastructureName, workers } = setup;
    if (profile.installation === 'ipi') return [workerSet(setup, `${infrastructureName}-worker-0`, workers)];
    if (!faults.has('BZ-1697968')) return [];
    const masters = [0, 1, 2].map((index) => masterMachine(setup, `${infrastructureName}-master-${index}`));
    return [...masters, workerSet(setup, `${infrastructureName}-worker-us-east-2a`, 1)];
  },
  external,
  pod: () => ({
    namespace,
    name: 'machine-api-controllers',
    container: 'machine-controller',
    sidecars: ['machineset-controller'],
    labels: { api: 'clusterapi', 'k8s-app': 'controller' },
    role: 'master',
  }),
  // Each stage of a Machine takes about a second, and starts the deadline again.
  settings: (setup) => ({
    deadlines: { machine: '12s' },
    ...(setup.profile.installation === 'upi' && upiSettings(setup)),
  }),

  /** The installer describes each machine that it boots. */
  async prepare(context) {
    const { api, fleet, profile, workers } = context;
    const [set] = await api.list(machineSets, { namespace });
    if (profile.installation !== 'ipi' || !set) return;
    let undescribed = 3 + workers;
    fleet.onProvision(async ({ spec: { name, role, providerId } }) => {
      if (undescribed-- <= 0) return;
      const machine = role === 'master' ? masterMachine(context, name) : machineOf(set, name);
      await api.create({ ...machine, spec: { ...machine.spec, providerID: providerId } });
    });
  },

  async start(context) {
    await startMachineController(context);
    await startMachineSetController(context);
    const setView = await context.api.watch(machineSets);
    await setView.until(() => setView.all().every(({ spec, status }) => status?.replicas === spec.replicas));
    await untilMachinesSettle(context);
    if (context.profile.installation === 'ipi')
      await setView.until(() =>
        setView.all().every(({ spec, status }) => (status?.readyReplicas ?? 0) === spec.replicas),
      );
  },
} satisfies Operator;
