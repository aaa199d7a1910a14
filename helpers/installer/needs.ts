import {
  calm,
  claim,
  Inconclusive,
  nodes as nodeKind,
  NotApplicable,
  onPlatform,
  toDo,
  toRead,
  type Need,
  type NeedContext,
  type Node,
} from 'reverify';
import { configMaps, infrastructures, isControlPlane } from 'reverify/domain';
import {
  inMachineApi,
  machines,
  machineSets,
  meetMachineApi,
  NewMachineSet,
  reliesOnMachineApi,
  requireSetCreatable,
  requireWorkingMachineApi,
  toCreateMachineSet,
} from 'reverify/machine-api';
import { isWindows } from 'reverify/node';
import { awsTemplate } from './aws-template.ts';
import { UpiCluster } from './upi-cluster.ts';

/** The installer leaves the first only if it made the infrastructure too, and the second whenever it makes manifests. */
const traces = ['openshift-install', 'openshift-install-manifests'].map((name) => ({
  namespace: 'openshift-config',
  name,
}));

async function requireAwsUpi(context: NeedContext): Promise<void> {
  const { cluster, settings } = context;
  await onPlatform('AWS').meet(context);
  if (cluster.identity.topology === 'hosted')
    throw new NotApplicable('This cluster is hosted: it was not installed on user-provisioned infrastructure.');
  await cluster.requirePermissions(...traces.map((name) => toDo(['get'], configMaps, name)));
  const [ipi, manifests] = await Promise.all(traces.map((name) => cluster.find(configMaps, name)));
  const installation = ipi ? 'ipi' : manifests ? 'upi' : settings.aws.installation;
  if (installation === 'ipi') throw new NotApplicable("The installer provisioned this cluster's infrastructure (IPI).");
  if (!installation)
    throw new NotApplicable('This cluster does not say how it was installed. Set aws.installation to upi or ipi.');
}

/** A cluster on AWS whose infrastructure its user provisioned. Its health is for the check to judge. */
export function awsUpiCluster(): Need<UpiCluster> {
  return {
    async meet(context) {
      const { cluster } = context;
      await requireAwsUpi(context);
      await cluster.requirePermissions(toRead(machines, inMachineApi), toDo(['list'], machineSets, inMachineApi));
      claim(calm);
      reliesOnMachineApi(cluster);
      return new UpiCluster(cluster);
    },
  };
}

/** A MachineSet built from the settings under `aws.machineSet`, since such a cluster may have none to copy. */
export function awsUpiMachineSet(): Need<NewMachineSet> {
  return {
    outline: { machines: 1 },
    async meet(context) {
      const { cluster, settings, costs } = context;
      await requireAwsUpi(context);
      const given = settings.aws.machineSet;
      if (!given)
        throw new NotApplicable(
          'To launch a worker, give subnet, securityGroup, instanceProfile and ami under the setting aws.machineSet.',
        );
      await meetMachineApi(cluster, toCreateMachineSet);
      reliesOnMachineApi(cluster);
      await requireWorkingMachineApi(cluster);

      const { status } = await cluster.get(infrastructures, { name: 'cluster' });
      const nodes = await cluster.list(nodeKind);
      const workers = nodes.filter((node) => !isControlPlane(node) && !isWindows(node));
      const instanceType = given.instanceType ?? labelOf(workers, /^(node|beta)\.kubernetes\.io\/instance-type$/);
      const region = status?.platformStatus?.aws?.region ?? labelOf(nodes, /\.kubernetes\.io\/region$/);
      if (!instanceType) throw new Inconclusive('No worker shows its instance type. Set aws.machineSet.instanceType.');
      if (!region || !status?.infrastructureName)
        throw new Inconclusive('Infrastructure does not give the region and the infrastructure name.');
      costs({ machines: 1, disturbs: [`adds and removes one ${instanceType} worker`] });
      const { infrastructureName } = status;
      const template = awsTemplate(given, { infrastructureName, region, instanceType });
      await requireSetCreatable(cluster, template);
      return new NewMachineSet(cluster, template);
    },
  };
}

function labelOf(nodes: Node[], key: RegExp): string | undefined {
  return nodes.flatMap(({ metadata }) => Object.entries(metadata.labels ?? {})).find(([name]) => key.test(name))?.[1];
}
