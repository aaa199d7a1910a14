import type { Labels, Taint } from '../api/kinds.ts';

export type Role = 'master' | 'worker';

export interface Instance {
  /** Also the name of its Node. */
  name: string;
  providerId: string;
  instanceType: string;
  region: string;
  zone: string;
}

export interface MachineSpec extends Instance {
  role: Role;
  address: string;
}

/** All that an operator model knows of a node's machine, simulated or real. */
export interface Machine {
  readonly spec: MachineSpec;
  /** Paths are absolute, as the node sees them. */
  readFile(file: string): Promise<Buffer | undefined>;
  writeFile(file: string, contents: Buffer | string): Promise<void>;
  removeFile(file: string): Promise<void>;
  /** Resolves when the machine is on. Whether its kubelet came up shows only on its Node. */
  boot(): Promise<void>;
  reboot(): Promise<void>;
  /** Switches it off for good, and removes its disk. Its Node stays. */
  destroy(): Promise<void>;
}

/** What a machine's Node starts with. */
export interface Registration {
  labels: Labels;
  taints: Taint[];
}

/** Makes a machine that is switched off. */
export type MachineMaker = (spec: MachineSpec, registration: Registration) => Machine;
