import type { Settings } from 'reverify/domain';
import type { MachineTemplate } from 'reverify/machine-api';

type AwsSettings = NonNullable<Settings['aws']['machineSet']>;

/** A worker as the installer would describe it, in the user's own subnet, security group and instance profile. */
export function awsTemplate(
  { subnet, securityGroup, instanceProfile, ami, zone }: AwsSettings,
  { infrastructureName, region, instanceType }: Record<'infrastructureName' | 'region' | 'instanceType', string>,
): MachineTemplate {
  const reference = (idPrefix: string, given: string): object =>
    new RegExp(`^${idPrefix}-[\\da-f]{8,17}$`).test(given)
      ? { id: given }
      : { filters: [{ name: 'tag:Name', values: [given] }] };
  const providerSpec = {
    // The only spelling that every release takes.
    apiVersion: 'awsproviderconfig.openshift.io/v1beta1',
    kind: 'AWSMachineProviderConfig',
    ami: { id: ami },
    instanceType,
    placement: { region, ...(zone && { availabilityZone: zone }) },
    subnet: reference('subnet', subnet),
    securityGroups: [reference('sg', securityGroup)],
    iamInstanceProfile: { id: instanceProfile },
    blockDevices: [{ ebs: { encrypted: true, volumeSize: 120, volumeType: 'gp2' } }],
    deviceIndex: 0,
    tags: [{ name: `kubernetes.io/cluster/${infrastructureName}`, value: 'owned' }],
    credentialsSecret: { name: 'aws-cloud-credentials' },
    userDataSecret: { name: 'worker-user-data' },
  };
  return { infrastructureName, role: 'worker', providerSpec };
}
