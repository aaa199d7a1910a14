import { defineKind, type Condition, type KubeObject } from '../cluster/kinds.ts';
import type { LabelSelector } from '../cluster/selector.ts';
import type { KubeletSettings } from '../node/kubelet-conf.ts';

interface Configuration {
  name?: string;
  source?: { name: string }[];
}

export interface MachineConfigPool extends KubeObject {
  spec: {
    configuration?: Configuration;
    machineConfigSelector?: LabelSelector;
    nodeSelector?: LabelSelector;
    maxUnavailable?: number | string;
    paused?: boolean;
  };
  status?: {
    observedGeneration?: number;
    configuration?: Configuration;
    machineCount?: number;
    updatedMachineCount?: number;
    readyMachineCount?: number;
    unavailableMachineCount?: number;
    degradedMachineCount?: number;
    conditions?: Condition[];
  };
}

export interface KubeletConfig extends KubeObject {
  spec: { machineConfigPoolSelector?: LabelSelector; kubeletConfig?: KubeletSettings; autoSizingReserved?: boolean };
  status?: { conditions?: (Condition & { lastTransitionTime?: string })[] };
}

export interface MachineConfig extends KubeObject {
  spec: { config?: { storage?: { files?: { path: string; contents?: { source?: string; compression?: string } }[] } } };
}

export interface PerformanceProfile extends KubeObject {
  spec: { nodeSelector?: Record<string, string> };
}

export const group = 'machineconfiguration.openshift.io';
export const machineConfigPools = defineKind<MachineConfigPool>(`${group}/v1`, 'MachineConfigPool');
export const kubeletConfigs = defineKind<KubeletConfig>(`${group}/v1`, 'KubeletConfig');
export const machineConfigs = defineKind<MachineConfig>(`${group}/v1`, 'MachineConfig');
/** Every release that has the kind serves v1. */
export const performanceProfiles = defineKind<PerformanceProfile>('performance.openshift.io/v1', 'PerformanceProfile');

/** The MachineConfigs that the pool's target was rendered from. */
export function sourcesOf(pool: MachineConfigPool | undefined): string[] {
  return pool?.spec.configuration?.source?.map(({ name }) => name) ?? [];
}
