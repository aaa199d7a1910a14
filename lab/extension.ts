// What a file in profiles/ and a folder in operators/ export by default.
import type { Api } from './api/client.ts';
import type { Crd } from './api/crds.ts';
import type { Labels, Manifest } from './api/kinds.ts';
import type { Era, Release } from './eras.ts';
import type { Fleet } from './nodes/fleet.ts';
import type { Instance, Role } from './nodes/machine.ts';

export interface Profile {
  platform: 'AWS' | 'Azure' | 'OpenStack';
  /** The platform's own part of the Infrastructure's platformStatus. */
  platformStatus: object;
  installation: 'upi' | 'ipi';
  /** Adds a second API server, with no nodes and no controllers. */
  hub?: boolean;
  /** The cloud's view of the index-th machine of a role. */
  instance(machine: { role: Role; index: number; address: string; infrastructureName: string }): Instance;
}

/** docs/lab.md gives the mechanism of each. */
export interface Fault {
  /** A bug's id, or a word for a sickness. */
  name: string;
  /** The profile on which it shows. */
  profile: string;
  /** Where the real bug shows only so: the era in which its own check is proven, and the flags that a run takes there. */
  proof?: { era: Era; flags: { pool?: string } };
}

/** What is known about a lab before it runs. */
export interface Setup extends Release {
  dir: string;
  profileName: string;
  profile: Profile;
  workers: number;
  /** Spelled as they are declared. */
  faults: ReadonlySet<string>;
  clusterId: string;
  infrastructureName: string;
  kubeconfig: string;
  hubKubeconfig?: string;
}

export type Log = (line: string) => void;

export interface Context extends Setup {
  /** The cluster that the operator runs on: the target, unless it says `cluster: 'hub'`. */
  api: Api;
  target: Api;
  fleet: Fleet;
  /** Goes to the lab's log file and to the log of the operator's pod. */
  log: Log;
}

/** A Deployment of one pod on the target, standing where the real operator would. */
export interface OperatorPod {
  namespace: string;
  name: string;
  container: string;
  /** More containers, each with the same log. */
  sidecars?: string[];
  labels: Labels;
  role: Role;
}

export interface Operator {
  profiles: string[] | 'all';
  /** Where its CRDs and seed objects go. */
  cluster?: 'target' | 'hub';
  faults?: Fault[];
  crds?(setup: Setup): Crd[];
  /** Created with their status, also when the operator is left out. */
  seed?(setup: Setup): Manifest[];
  pod?(setup: Setup): OperatorPod;
  /** Merged deeply into reverify.yaml. Files that it names may be written under `stateDir(setup.dir)`. */
  settings?(setup: Setup): object;
  /** Runs before any machine boots, also when the operator is left out. */
  prepare?(context: Context): Promise<void>;
  /** Runs once the machines have booted, beside the other operators. The lab is ready only when it has resolved. */
  start(context: Context): Promise<void>;
  /** For one on the hub: the API groups whose CRDs go there when they are given with `--crds`. */
  hubGroups?: string[];
  external?: ExternalOperator;
}

/** Some kinds, objects and work, on one cluster. */
export type Part = Partial<Pick<Operator, 'cluster' | 'crds' | 'seed' | 'prepare' | 'start'>>;

/** How the lab makes room for the real operator when the model is left out. */
export interface ExternalOperator {
  /** The deadlines that wait for the operator. They keep the suite's defaults, which are meant for real ones. */
  deadlines: string[];
  /** What the real operator needs and the model does not. */
  parts?: Part[];
}
