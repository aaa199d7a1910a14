import { defineKind, type Condition, type Kind, type KubeObject } from 'reverify';
import type { LabelSelector } from 'reverify/domain';
import type { KubeletSettings, MachineConfigPool } from 'reverify/node';

export interface KubeletConfig extends KubeObject {
  spec: { machineConfigPoolSelector?: LabelSelector; kubeletConfig?: KubeletSettings; autoSizingReserved?: boolean };
  status?: { observedGeneration?: number; conditions?: (Condition & { lastTransitionTime?: string })[] };
}

export interface MachineConfig extends KubeObject {
  spec: { config?: { ignition?: { version?: string }; storage?: { files?: IgnitionFile[] } } };
}

export interface IgnitionFile {
  path: string;
  contents?: { source?: string; compression?: string };
}

/** A KubeletConfig or ContainerRuntimeConfig: the operator makes a MachineConfig of it for each pool that it selects. */
export interface PoolConfig extends KubeObject {
  spec?: { machineConfigPoolSelector?: LabelSelector };
}

export interface MachineOsConfig extends KubeObject {
  spec?: { machineConfigPool?: { name?: string } };
}

export interface PerformanceProfile extends KubeObject {
  spec: { nodeSelector?: Record<string, string>; machineConfigPoolSelector?: Record<string, string> };
}

export const group = 'machineconfiguration.openshift.io';
export const roleLabel = `${group}/role`;
export const kubeletConfigs = defineKind<KubeletConfig>(`${group}/v1`, 'KubeletConfig');
export const machineConfigs = defineKind<MachineConfig>(`${group}/v1`, 'MachineConfig');
export const containerRuntimeConfigs = defineKind<PoolConfig>(`${group}/v1`, 'ContainerRuntimeConfig');
export const poolConfigKinds: Kind<PoolConfig>[] = [kubeletConfigs, containerRuntimeConfigs];
export const machineOsConfigs = defineKind<MachineOsConfig>(`${group}/v1`, 'MachineOSConfig');
/** Every release that has the kind serves v1. */
export const performanceProfiles = defineKind<PerformanceProfile>('performance.openshift.io/v1', 'PerformanceProfile');

export const controllerPods = {
  namespace: 'openshift-machine-config-operator',
  labels: 'k8s-app=machine-config-controller',
  container: 'machine-config-controller',
};

/** The MachineConfigs that the pool's target was rendered from. */
export function sourcesOf(pool: MachineConfigPool | undefined): string[] {
  return pool?.spec.configuration?.source?.map(({ name }) => name) ?? [];
}
