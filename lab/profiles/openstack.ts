import { randomUUID } from 'node:crypto';
import type { Profile } from '../extension.ts';

export default {
  platform: 'OpenStack',
  platformStatus: { cloudName: 'openstack' },
  installation: 'ipi',
  hub: true,
  instance({ role, index, infrastructureName }) {
    const id = randomUUID();
    return {
      // Workers are named after the Machines of the MachineSet INFRASTRUCTURE-worker-0.
      name: `${infrastructureName}-${role}-${role === 'master' ? index : `0-${id.slice(0, 5)}`}`,
      providerId: `openstack:///${id}`,
      instanceType: 'm1.xlarge',
      region: 'regionOne',
      zone: 'nova',
    };
  },
} satisfies Profile;
