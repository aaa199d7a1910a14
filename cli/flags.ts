import { InvalidArgumentError, Option } from 'commander';

/** Every flag of every command, as commander hands them over. */
export interface Flags {
  config?: string;
  kubeconfig?: string;
  context?: string;
  hubKubeconfig?: string;
  installer?: string;
  bug?: string[];
  component?: string[];
  spec?: string[];
  allowDisruption?: boolean;
  pool?: string;
  require?: string[];
  out?: string;
  json?: boolean;
  history?: string;
  lab?: boolean;
  profile?: string;
  era?: '4.3' | 'current';
  workers?: number;
  fault?: string[];
  nodes?: 'simulated' | 'real';
  without?: string[];
  crds?: string;
}

function repeatable(flag: string, description: string): Option {
  return new Option(flag, `${description} (repeatable)`).argParser((value, earlier?: string[]) => [
    ...(earlier ?? []),
    value,
  ]);
}

function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export const flags = {
  config: new Option('--config <file>', 'the settings file (default: $REVERIFY_CONFIG)'),
  kubeconfig: new Option('--kubeconfig <file>', "the cluster's kubeconfig (default: as for oc)"),
  context: new Option('--context <name>', 'the context in that kubeconfig'),
  hubKubeconfig: new Option('--hub-kubeconfig <file>', "the kubeconfig of the cluster's Hive hub"),
  installer: new Option('--installer <source>', 'openshift/installer: a folder, or a git URL followed by #REF'),
  bug: repeatable('--bug <id>', 'only this bug, which is then required'),
  component: repeatable('--component <name>', "only this component's bugs"),
  spec: repeatable('--spec <path>', 'a spec file or folder, instead of the built-in specs'),
  allowDisruption: new Option(
    '--allow-disruption',
    'also run checks that reboot or drain nodes, or create or delete machines',
  ),
  pool: new Option('--pool <name>', 'roll this whole MachineConfigPool instead of one canary node'),
  require: repeatable('--require <id>', 'a bug that must pass'),
  out: new Option('--out <dir>', 'where reports go (default: $ARTIFACT_DIR, else reports/out)'),
  json: new Option('--json', 'print JSON'),
  history: new Option('--history <file>', 'a history file to read and extend, for trends across builds'),
  lab: new Option('--lab', 'run on a fresh local lab of each profile').conflicts([
    'config',
    'kubeconfig',
    'context',
    'hubKubeconfig',
  ]),
  profile: new Option('--profile <name>', 'the lab profile: aws-upi, openstack or azure-vmss'),
  era: new Option('--era <era>', "the lab's formats and control plane (default: current)").choices(['4.3', 'current']),
  workers: new Option('--workers <count>', 'how many workers the lab has (default: 3)').argParser(wholeNumber),
  fault: repeatable('--fault <name>', 'put this bug or sickness into the lab'),
  nodes: new Option('--nodes <kind>', "the lab's workers (default: simulated)").choices(['simulated', 'real']),
  without: repeatable('--without <operator>', "leave this operator's model out of the lab"),
  crds: new Option('--crds <dir>', "install these CRD files in place of the lab's own"),
};
