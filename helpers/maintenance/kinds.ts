import { defineKind, type Draft, type Kind, type KubeObject, type Taint } from 'reverify';

/** Zeros, empty strings and empty lists are left out. */
export interface MaintenanceStatus {
  phase?: string;
  /** Names without namespaces, terminating pods included. */
  pendingPods?: string[];
  evictionPods?: number;
  /** Set by every pass that times out, and never cleared. */
  lastError?: string;
  /** From v0.13.0. Without it, a pass that changed nothing writes nothing. */
  lastUpdate?: string;
}

export interface NodeMaintenance extends KubeObject {
  spec: { nodeName: string; reason?: string };
  status?: MaintenanceStatus;
}

/** What differs between the operator's three homes. */
export interface Generation {
  kind: Kind<NodeMaintenance>;
  drainTaint: string;
  /** Selects the operator's pods, whose namespace is the installer's choice. */
  podLabels: string;
  container: string;
}

const kindIn = (apiVersion: string): Kind<NodeMaintenance> => defineKind(apiVersion, 'NodeMaintenance');
const kubevirt = {
  drainTaint: 'kubevirt.io/drain',
  podLabels: 'name=node-maintenance-operator',
  container: 'node-maintenance-operator',
};

/** Newest first, since an upgrade leaves the older CRD behind. */
export const generations: Generation[] = [
  {
    kind: kindIn('nodemaintenance.medik8s.io/v1beta1'),
    drainTaint: 'medik8s.io/drain',
    podLabels: 'node-maintenance-operator',
    container: 'manager',
  },
  { kind: kindIn('nodemaintenance.kubevirt.io/v1beta1'), ...kubevirt },
  { kind: kindIn('kubevirt.io/v1alpha1'), ...kubevirt },
];

/** Its value is the run's id. */
export const privateTaintKey = 'reverify.io/private';

export function privateTaint(runId: string): Taint {
  return { key: privateTaintKey, value: runId, effect: 'PreferNoSchedule' };
}

export function maintenanceDraft(name: string, nodeName: string): Draft {
  return { metadata: { name }, spec: { nodeName, reason: 'reverify is verifying the operator' } };
}
