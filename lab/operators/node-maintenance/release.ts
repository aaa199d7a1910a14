import type { ApiObject, Kind } from '../../api/kinds.ts';
import type { Era } from '../../eras.ts';
import type { OperatorPod } from '../../extension.ts';

export interface Status {
  phase?: 'Running' | 'Succeeded' | 'Failed';
  pendingPods?: string[];
  evictionPods?: number;
  totalpods?: number;
  lastError?: string;
  lastUpdate?: string;
  drainProgress?: number;
  pendingPodsRefs?: { namespace?: string; name: string }[];
}

export interface NodeMaintenance extends ApiObject {
  spec: { nodeName: string };
  status?: Status;
}

interface Release {
  kind: Kind<NodeMaintenance>;
  drainTaint: string;
  pod: OperatorPod;
}

export const releases: Record<Era, Release> = {
  '4.3': {
    kind: { apiVersion: 'kubevirt.io/v1alpha1', kind: 'NodeMaintenance' },
    drainTaint: 'kubevirt.io/drain',
    pod: {
      namespace: 'openshift-cnv',
      name: 'node-maintenance-operator',
      container: 'node-maintenance-operator',
      labels: { name: 'node-maintenance-operator' },
      role: 'worker',
    },
  },
  current: {
    kind: { apiVersion: 'nodemaintenance.medik8s.io/v1beta1', kind: 'NodeMaintenance' },
    drainTaint: 'medik8s.io/drain',
    pod: {
      namespace: 'openshift-workload-availability',
      name: 'node-maintenance-operator-controller-manager',
      container: 'manager',
      labels: { 'control-plane': 'controller-manager', 'node-maintenance-operator': '' },
      role: 'worker',
    },
  },
};

/** The real pass takes 30 s, and 60 s with the bug; the threshold of 45 s and the pause of 5 s are scaled alike. */
export const pace = { passMs: 8000, slowPassMs: 16_000, thresholdMs: 12_000, pauseMs: 1300 };
