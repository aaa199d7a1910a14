// The lab's stand-in for openshift/installer: a guide and three templates, cut down to what tells how workers come to be.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const workerTemplate = 'upi/aws/cloudformation/06_cluster_worker_node.yaml';

const withoutMachineApi = `## Leave out the Machines

    $ openshift-install create manifests
    $ rm openshift/*_master-machines-*.yaml openshift/*_worker-machineset-*.yaml

## DNS

Clients use \`api\`. Nodes use \`api-int\`, which only the private zone has.
`;

const withMachineApi = `## DNS

Clients and nodes use \`api\`.

## Workers from the machine API

The installer's MachineSets cannot find your subnets. Correct each of them:

    $ oc edit machineset --namespace openshift-machine-api NAME
`;

const record = (host: string): string => `        - Name: !Join ['.', [${host}, !Ref ClusterName, !Ref Domain]]
          Type: A
`;

const network = (hosts: string[]): string => `Resources:
  InternalBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Name: !Join ['-', [api-int, !Ref ClusterName]]
  Records:
    Type: AWS::Route53::RecordSetGroup
    Properties:
      RecordSets:
${hosts.map(record).join('')}`;

const nodes = (host: string, role: string): string => `Parameters:
  IgnitionLocation:
    Type: String
    Default: https://${host}.lab.test:22623/config/${role}
`;

export function writeUpiGuide(folder: string, { beforeFix }: { beforeFix: boolean }): void {
  const internal = beforeFix ? 'api' : 'api-int';
  const files = {
    'docs/user/aws/install_upi.md': [
      '# The lab on user-provisioned infrastructure\n',
      beforeFix ? withMachineApi : withoutMachineApi,
      `## Workers from CloudFormation\n\nCreate one stack for each from [the template](../../../${workerTemplate}).\n`,
    ].join('\n'),
    'upi/aws/cloudformation/02_cluster_infra.yaml': network([...new Set(['api', internal])]),
    'upi/aws/cloudformation/05_cluster_master_nodes.yaml': nodes(internal, 'master'),
    [workerTemplate]: nodes(internal, 'worker'),
  };
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    writeFileSync(path.join(folder, file), text);
  }
}
