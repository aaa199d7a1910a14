/** What the user's CloudFormation stacks made. None of it has the names that the installer's own manifests look for. */
export const stack = {
  subnet: { id: 'subnet-0a1b2c3d4e5f60718', name: 'lab-private-a' },
  securityGroup: { id: 'sg-0a1b2c3d4e5f60718', name: 'lab-workers' },
  instanceProfile: 'lab-security-WorkerInstanceProfile',
  ami: 'ami-0a1b2c3d4e5f60718',
};

interface Reference {
  id?: string;
  filters?: { name: string; values: string[] }[];
}

interface ProviderSpec {
  ami?: Reference;
  instanceType?: string;
  subnet?: Reference;
  securityGroups?: Reference[];
  iamInstanceProfile?: Reference;
}

function finds({ id, filters = [] }: Reference, resource: { id: string; name: string }): boolean {
  if (id) return id === resource.id;
  return (
    filters.length > 0 && filters.every(({ name, values }) => name === 'tag:Name' && values.includes(resource.name))
  );
}

/** Why no instance can be launched from this, in the provider's words. */
export function refusalOf({ ami, instanceType, subnet = {}, ...spec }: ProviderSpec): string | undefined {
  if (!finds(subnet, stack.subnet)) return 'error getting subnet IDs: no subnet IDs were found';
  if (!spec.securityGroups?.some((reference) => finds(reference, stack.securityGroup)))
    return 'error getting security groups IDs: no security group found';
  if (ami?.id !== stack.ami) return 'error getting blockDeviceMappings: no image for given AMI not found';
  if (spec.iamInstanceProfile?.id !== stack.instanceProfile)
    return 'error launching instance: Invalid IAM Instance Profile name';
  // As in a new account, there is no quota for instances with GPUs.
  if (/^[gp]\d/.test(instanceType ?? ''))
    return 'error launching instance: You have requested more vCPU capacity than your current vCPU limit of 0 allows';
  return undefined;
}
