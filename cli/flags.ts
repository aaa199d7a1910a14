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
  extraSpec?: string[];
  exclude?: string[];
  grep?: string;
  repeat?: string;
  shard?: string;
  rerun?: string;
  jobs?: string;
  maxTime?: string;
  verbose?: boolean;
  allowDisruption?: boolean;
  disposable?: boolean;
  dropRefused?: boolean;
  pauseOnFailure?: boolean;
  pool?: string;
  require?: string[];
  out?: string;
  json?: boolean;
  history?: string;
  lab?: boolean;
  profile?: string;
  era?: '4.3' | 'current';
  kubernetes?: string;
  workers?: number;
  rebootTime?: string;
  fault?: string[];
  nodes?: 'simulated' | 'real';
  without?: string[];
  crds?: string;
  broken?: string;
  fixed?: string;
}

/** A flag that takes one value. Commander keeps the last of several, and would drop the others silently. */
class SingleOption extends Option {
  private warned = false;

  constructor(flag: string, description: string) {
    super(flag, description);
    this.argParser((value) => value);
  }

  override argParser<T>(parse: (value: string, earlier: T) => T): this {
    return super.argParser((written, earlier: T) => {
      const value = parse(written, earlier);
      if (earlier !== this.defaultValue && earlier !== value && !this.warned) {
        this.warned = true;
        // The values are not quoted, since a URL may hold a password.
        console.error(`warning: ${this.long} is given more than once, and only the last is used.`);
      }
      return value;
    });
  }

  override choices(values: readonly string[]): this {
    super.choices(values);
    return this.parseArg ? this.argParser(this.parseArg.bind(this)) : this;
  }
}

export function single(flag: string, description: string): Option {
  return new SingleOption(flag, description);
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

const ownCluster = ['config', 'kubeconfig', 'context', 'hubKubeconfig'];
const labOnly = ['era', 'kubernetes', 'nodes', 'fault', 'crds'];

export const flags = {
  config: single('--config <file>', 'the settings file (default: $REVERIFY_CONFIG)'),
  kubeconfig: single('--kubeconfig <file>', "the cluster's kubeconfig (default: as for oc)"),
  context: single('--context <name>', 'the context in that kubeconfig'),
  hubKubeconfig: single('--hub-kubeconfig <file>', "the kubeconfig of the cluster's Hive hub"),
  installer: single('--installer <source>', 'openshift/installer: a folder, or a git URL followed by #REF'),
  bug: repeatable('--bug <id>', 'only this bug, which is then required'),
  component: repeatable('--component <name>', "only this component's bugs"),
  spec: repeatable('--spec <path>', 'a spec file or folder, instead of the built-in specs'),
  extraSpec: repeatable('--extra-spec <path>', 'a spec file or folder, beside the built-in specs'),
  exclude: repeatable('--exclude <id>', 'leave this bug out'),
  grep: single('--grep <pattern>', 'only the checks that match this regular expression, by bug id, bug title or title'),
  repeat: single('--repeat <count>', 'run each check this many times, and report how often it failed'),
  shard: single('--shard <i/n>', 'only this part of the bugs, for one cluster of several'),
  rerun: single('--rerun <run-dir>', 'only what failed, broke or did not finish in that run'),
  jobs: single('--jobs <count>', 'how many checks run at once; 1 runs them in turn (default: 8)'),
  maxTime: single('--max-time <duration>', 'end within this time, such as 2h, cleanup included'),
  verbose: new Option('--verbose', 'print every step and wait'),
  allowDisruption: new Option(
    '--allow-disruption',
    'also run checks that change what the run did not make, such as a node; all is undone',
  ),
  disposable: new Option('--disposable', 'the cluster will be thrown away, so also allow what cannot be undone'),
  pauseOnFailure: new Option(
    '--pause-on-failure',
    'on a terminal, stop before the cleanup of a check that did not pass',
  ).conflicts('lab'),
  dropRefused: new Option('--drop-refused', 'give up each undo that is refused for good, and keep its change'),
  pool: single('--pool <name>', 'roll this whole MachineConfigPool instead of one canary node'),
  require: repeatable('--require <id>', 'a bug that must pass, whatever its fixedIn says'),
  out: single('--out <dir>', 'where reports go (default: $ARTIFACT_DIR, else reports/out)'),
  json: new Option('--json', 'print JSON'),
  history: single('--history <file>', 'a history file to read and extend, for trends across builds'),
  lab: new Option('--lab', 'run on a fresh local lab of each profile').conflicts(ownCluster),
  oneLab: new Option('--lab', 'run on a fresh local lab').conflicts(ownCluster),
  profile: single('--profile <name>', 'the lab profile: aws-upi, openstack or azure-vmss'),
  era: single('--era <era>', "the lab's formats and control plane (default: current)").choices(['4.3', 'current']),
  kubernetes: single('--kubernetes <version>', "the release of the lab's control plane, such as 1.23.5"),
  workers: single('--workers <count>', 'how many workers the lab has (default: 3)').argParser(wholeNumber),
  rebootTime: single('--reboot-time <duration>', 'how long a simulated node takes to reboot, such as 60s'),
  fault: repeatable('--fault <name>', 'put this bug or sickness into the lab'),
  nodes: single('--nodes <kind>', "the lab's workers (default: simulated)").choices(['simulated', 'real']),
  without: repeatable('--without <operator>', "leave this operator's model out of the lab"),
  crds: single('--crds <dir>', "install these CRD files in place of the lab's own"),
  brokenRelease: single('--kubernetes <version>', 'the Kubernetes release that has the bugs, such as 1.23.5').conflicts(
    'fault',
  ),
  broken: single('--broken <config>', 'a cluster that has the bugs: a settings file or a kubeconfig').conflicts(
    labOnly,
  ),
  fixed: single('--fixed <config>', 'a cluster that has their fixes, named in the same way').conflicts(labOnly),
};
