import { defineKind, type Condition, type KubeObject, type Taint } from '../cluster/kinds.ts';
import type { LabelSelector } from '../cluster/selector.ts';

export type Labels = Record<string, string>;

export interface MachineSpec {
  /** What the Machine's Node gets. */
  metadata?: { labels?: Labels };
  taints?: Taint[];
  providerID?: string;
  providerSpec?: { value?: object };
}

export interface Machine extends KubeObject {
  spec: MachineSpec;
  status?: {
    phase?: string;
    nodeRef?: { name: string };
    errorReason?: string;
    errorMessage?: string;
    addresses?: object[];
    providerStatus?: { conditions?: Condition[] };
  };
}

export interface MachineSet extends KubeObject {
  spec: {
    replicas?: number;
    deletePolicy?: 'Random' | 'Newest' | 'Oldest';
    selector: LabelSelector;
    template: { metadata?: { labels?: Labels }; spec: MachineSpec };
  };
  /** A count of zero is left out. */
  status?: {
    replicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    observedGeneration?: number;
    conditions?: Condition[];
  };
}

export const machines = defineKind<Machine>('machine.openshift.io/v1beta1', 'Machine');
export const machineSets = defineKind<MachineSet>('machine.openshift.io/v1beta1', 'MachineSet');

export const inMachineApi = { namespace: 'openshift-machine-api' };

export const machineLabels = {
  cluster: 'machine.openshift.io/cluster-api-cluster',
  role: 'machine.openshift.io/cluster-api-machine-role',
  type: 'machine.openshift.io/cluster-api-machine-type',
  set: 'machine.openshift.io/cluster-api-machineset',
};

/** On a Node: NAMESPACE/NAME of its Machine. */
export const machineAnnotation = 'machine.openshift.io/machine';
