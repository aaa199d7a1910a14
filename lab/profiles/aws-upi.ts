import type { Profile } from '../extension.ts';

const region = 'us-east-2';

export default {
  platform: 'AWS',
  platformStatus: { region },
  installation: 'upi',
  instance({ index, address }) {
    const zone = region + 'abc'.charAt(index % 3);
    const id = Buffer.from(address.split('.').map(Number)).toString('hex').padStart(17, '0');
    return {
      name: `ip-${address.replaceAll('.', '-')}.${region}.compute.internal`,
      providerId: `aws:///${zone}/i-${id}`,
      instanceType: 'm5.xlarge',
      region,
      zone,
    };
  },
} satisfies Profile;
