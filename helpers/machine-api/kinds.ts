import { defineKind, type Condition, type KubeObject, type Taint } from 'reverify';
import type { LabelSelector } from 'reverify/domain';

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
    fullyLabeledReplicas?: number;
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

/** On a MachineSet that the autoscaler may resize. */
export const autoscalerBounds = {
  min: 'machine.openshift.io/cluster-api-autoscaler-node-group-min-size',
  max: 'machine.openshift.io/cluster-api-autoscaler-node-group-max-size',
};

export interface ControlPlaneMachineSet extends KubeObject {
  spec: { state?: 'Active' | 'Inactive'; replicas?: number; strategy?: { type?: string } };
  status?: { replicas?: number; readyReplicas?: number; updatedReplicas?: number; observedGeneration?: number };
}

export interface MachineAutoscaler extends KubeObject {
  spec: { minReplicas?: number; maxReplicas?: number; scaleTargetRef?: { name?: string } };
}

export const controlPlaneMachineSets = defineKind<ControlPlaneMachineSet>(
  'machine.openshift.io/v1',
  'ControlPlaneMachineSet',
);
export const machineAutoscalers = defineKind<MachineAutoscaler>(
  'autoscaling.openshift.io/v1beta1',
  'MachineAutoscaler',
);
export const clusterAutoscalers = defineKind('autoscaling.openshift.io/v1', 'ClusterAutoscaler');
