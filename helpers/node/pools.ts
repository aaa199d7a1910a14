// What choosing a node must know of MachineConfigPools.
import { conditionOf, defineKind, isTrue, type Condition, type KubeObject, type Node } from 'reverify';
import { isEmptySelector, selects, type LabelSelector } from 'reverify/domain';
import { isWindows } from './node-state.ts';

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
    osImageStream?: { name?: string };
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

const group = 'machineconfiguration.openshift.io';
export const machineConfigPools = defineKind<MachineConfigPool>(`${group}/v1`, 'MachineConfigPool');

/** To this operator an empty selector matches nothing. */
export function matches(selector: LabelSelector | undefined, labels: Record<string, string> | undefined): boolean {
  return !!selector && !isEmptySelector(selector) && selects(selector, labels);
}

/** The names of all pools whose selector matches the node. */
export function poolsOf(node: Node, pools: MachineConfigPool[]): string[] {
  return isWindows(node)
    ? []
    : pools.filter(({ spec }) => matches(spec.nodeSelector, node.metadata.labels)).map(({ metadata }) => metadata.name);
}

export function annotation({ metadata }: Node, key: string): string | undefined {
  return metadata.annotations?.[`${group}/${key}`];
}

export function isUpdated(node: Node, { spec }: MachineConfigPool): boolean {
  const target = spec.configuration?.name;
  return !!target && annotation(node, 'currentConfig') === target && !isMidUpdate(node);
}

export function isMidUpdate(node: Node): boolean {
  return (
    annotation(node, 'currentConfig') !== annotation(node, 'desiredConfig') ||
    imageOf(node) !== (annotation(node, 'desiredImage') ?? '') ||
    annotation(node, 'state') !== 'Done'
  );
}

/** The image built on the cluster that the node has booted. Empty for the stock image. */
export function imageOf(node: Node): string {
  return annotation(node, 'currentImage') ?? '';
}

/** The detail is on NodeDegraded or RenderDegraded today, and was on Degraded itself in 2019. */
export function degradationOf(pool: MachineConfigPool): string | undefined {
  const degraded = ['NodeDegraded', 'RenderDegraded', 'Degraded']
    .filter((type) => isTrue(pool, type))
    .map((type) => conditionOf(pool, type));
  if (degraded.length === 0) return undefined;
  const detail = degraded.map((condition) => condition?.message || condition?.reason).find(Boolean);
  return `Pool ${pool.metadata.name} is degraded: ${detail ?? 'it gives no reason'}`;
}

/** Judged from the nodes, since the pool's counts lag behind them. A paused pool moves only the nodes it has begun. */
export function rolloutOf(pool: MachineConfigPool, members: Node[]): string | undefined {
  const behind = members.filter((node) => (pool.spec.paused ? isMidUpdate(node) : !isUpdated(node, pool)));
  if (behind.length === 0) return undefined;
  return `Pool ${pool.metadata.name} is in the middle of a rollout: ${behind.length} of ${members.length} nodes are not on ${pool.spec.configuration?.name} yet.`;
}
