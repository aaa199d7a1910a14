import type { Profile } from '../extension.ts';

const resourceGroupName = 'reverify-lab';
const group = `/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/${resourceGroupName}`;

export default {
  platform: 'Azure',
  platformStatus: { resourceGroupName },
  installation: 'upi',
  instance({ role, index }) {
    const scaleSet = role === 'master' ? 'ss-master' : 'ss-compute';
    return {
      name: `${scaleSet}-${index.toString(36).padStart(6, '0')}`,
      providerId: `azure://${group}/providers/Microsoft.Compute/virtualMachineScaleSets/${scaleSet}/virtualMachines/${index}`,
      instanceType: 'Standard_D4s_v3',
      region: 'eastus',
      zone: `eastus-${(index % 3) + 1}`,
    };
  },
} satisfies Profile;
