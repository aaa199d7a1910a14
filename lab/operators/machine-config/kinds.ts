import type { ApiObject, Condition, Kind, Node } from '../../api/kinds.ts';
import type { Selector } from '../../api/selectors.ts';

export interface IgnitionFile {
  path: string;
  contents?: { source?: string; compression?: string };
}

export interface MachineConfig extends ApiObject {
  spec?: { config?: { storage?: { files?: IgnitionFile[] } }; osImageURL?: string; kernelArguments?: string[] };
}

export interface Configuration {
  name?: string;
  source?: { apiVersion: string; kind: string; name: string }[];
}

export interface Pool extends ApiObject {
  spec: {
    machineConfigSelector?: Selector;
    nodeSelector?: Selector;
    paused?: boolean;
    maxUnavailable?: number | string;
    configuration?: Configuration;
  };
  status?: {
    observedGeneration?: number;
    configuration?: Configuration;
    conditions?: Condition[];
    machineCount?: number;
    updatedMachineCount?: number;
    readyMachineCount?: number;
    unavailableMachineCount?: number;
    degradedMachineCount?: number;
  };
}

export interface KubeletConfig extends ApiObject {
  spec?: { machineConfigPoolSelector?: Selector; kubeletConfig?: object };
  status?: { observedGeneration?: number; conditions?: Condition[] };
}

export const group = 'machineconfiguration.openshift.io';
export const roleLabel = `${group}/role`;
const apiVersion = `${group}/v1`;

export const machineConfigs: Kind<MachineConfig> = { apiVersion, kind: 'MachineConfig' };
export const pools: Kind<Pool> = { apiVersion, kind: 'MachineConfigPool' };
export const kubeletConfigs: Kind<KubeletConfig> = { apiVersion, kind: 'KubeletConfig' };

/** The node annotations through which the controllers and the daemon talk. */
export type Notes = Partial<
  Record<'currentConfig' | 'desiredConfig' | 'state' | 'reason' | 'desiredDrain' | 'lastAppliedDrain', string>
>;

export function notesOf(node: Node | undefined): Notes {
  const ours = Object.entries(node?.metadata.annotations ?? {}).filter(([key]) => key.startsWith(`${group}/`));
  return Object.fromEntries(ours.map(([key, value]) => [key.slice(group.length + 1), value]));
}

export function notesPatch(notes: Notes): object {
  const annotations = Object.fromEntries(Object.entries(notes).map(([key, value]) => [`${group}/${key}`, value]));
  return { metadata: { annotations } };
}
