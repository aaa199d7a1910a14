import type { ApiObject, Condition, Kind, Labels, Taint } from '../../api/kinds.ts';

export const namespace = 'openshift-machine-api';
export const group = 'machine.openshift.io';

export interface MachineSpec {
  metadata?: { labels?: Labels };
  taints?: Taint[];
  providerID?: string;
  providerSpec: { value: object };
}

export interface Machine extends ApiObject {
  spec: MachineSpec;
  status?: {
    phase?: string;
    nodeRef?: { name: string };
    errorMessage?: string;
    providerStatus?: { conditions: Condition[] };
  };
}

export interface MachineSet extends ApiObject {
  spec: {
    replicas?: number;
    deletePolicy?: string;
    selector: { matchLabels: Labels };
    template: { metadata: { labels: Labels }; spec: MachineSpec };
  };
  status?: { replicas?: number; readyReplicas?: number; availableReplicas?: number; observedGeneration?: number };
}

export const machines: Kind<Machine> = { apiVersion: `${group}/v1beta1`, kind: 'Machine' };
export const machineSets: Kind<MachineSet> = { apiVersion: `${group}/v1beta1`, kind: 'MachineSet' };
