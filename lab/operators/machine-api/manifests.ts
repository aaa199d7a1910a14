// Machines and MachineSets as the installer writes them. Hive makes its MachineSets with the same code.
import { ownedBy, type Labels, type Manifest } from '../../api/kinds.ts';
import type { Setup } from '../../extension.ts';
import type { Role } from '../../nodes/machine.ts';
import { group, machines, machineSets, namespace, type Machine, type MachineSet } from './kinds.ts';

function labelsOf({ infrastructureName }: Setup, role: Role): Labels {
  return {
    [`${group}/cluster-api-cluster`]: infrastructureName,
    [`${group}/cluster-api-machine-role`]: role,
    [`${group}/cluster-api-machine-type`]: role,
  };
}

/** On AWS it names what the installer would have made, had it provisioned the infrastructure. */
function stockProviderSpec({ profile, infrastructureName }: Setup, role: Role): object {
  const userDataSecret = { name: `${role}-user-data` };
  if (profile.platform === 'OpenStack')
    return { kind: 'OpenstackProviderSpec', flavor: 'm1.xlarge', image: `${infrastructureName}-rhcos`, userDataSecret };
  const tagged = (name: string): object => ({
    filters: [{ name: 'tag:Name', values: [`${infrastructureName}-${name}`] }],
  });
  return {
    kind: 'AWSMachineProviderConfig',
    instanceType: 'm5.xlarge',
    subnet: tagged('private-us-east-2a'),
    securityGroups: [tagged(`${role}-sg`)],
    iamInstanceProfile: { id: `${infrastructureName}-${role}-profile` },
    userDataSecret,
  };
}

export function workerSet(setup: Setup, name: string, replicas: number): MachineSet & Manifest {
  const ofCluster = { [`${group}/cluster-api-cluster`]: setup.infrastructureName };
  const matchLabels = { ...ofCluster, [`${group}/cluster-api-machineset`]: name };
  const template = {
    metadata: { labels: { ...labelsOf(setup, 'worker'), ...matchLabels } },
    spec: { providerSpec: { value: stockProviderSpec(setup, 'worker') } },
  };
  return {
    ...machineSets,
    metadata: { namespace, name, labels: ofCluster },
    spec: { replicas, selector: { matchLabels }, template },
  };
}

export function masterMachine(setup: Setup, name: string): Machine & Manifest {
  const spec = { providerSpec: { value: stockProviderSpec(setup, 'master') } };
  return { ...machines, metadata: { namespace, name, labels: labelsOf(setup, 'master') }, spec };
}

export function machineOf(set: MachineSet, name: string): Machine {
  const { metadata, spec } = set.spec.template;
  return { ...machines, metadata: { namespace, name, labels: metadata.labels, ownerReferences: ownedBy(set) }, spec };
}
