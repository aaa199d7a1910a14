import { conditionOf, isTrue, type Node } from '../../core/cluster/kinds.ts';
import { isReady, unavailability } from '../node/node-state.ts';
import { listSome } from '../../core/scenario/outcomes.ts';
import { group, type MachineConfigPool } from './kinds.ts';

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

export function isBack(node: Node, pool: MachineConfigPool): boolean {
  return isUpdated(node, pool) && !unavailability(node);
}

export type NodePhase = 'ready' | 'cordoned' | 'rebooting' | 'degraded';

export function phaseOf(node: Node): NodePhase {
  if (/^(Degraded|Unreconcilable)$/.test(annotation(node, 'state') ?? '')) return 'degraded';
  return !isReady(node) ? 'rebooting' : node.spec?.unschedulable ? 'cordoned' : 'ready';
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

export function pauseOf({ metadata, spec }: MachineConfigPool): string | undefined {
  return spec.paused ? `Pool ${metadata.name} is paused, so its nodes are not updated.` : undefined;
}

/** Judged from the nodes, since the pool's counts lag behind them. A paused pool moves only the nodes it has begun. */
export function rolloutOf(pool: MachineConfigPool, members: Node[]): string | undefined {
  const behind = members.filter((node) => (pool.spec.paused ? isMidUpdate(node) : !isUpdated(node, pool)));
  if (behind.length === 0) return undefined;
  return `Pool ${pool.metadata.name} is in the middle of a rollout: ${behind.length} of ${members.length} nodes are not on ${pool.spec.configuration?.name} yet.`;
}

export function isOutForOtherReasons(node: Node): boolean {
  return !isMidUpdate(node) && unavailability(node) !== undefined;
}

export function maxUnavailableOf({ spec }: MachineConfigPool, members: Node[]): number {
  const written = spec.maxUnavailable ?? 1;
  return Math.max(1, typeof written === 'number' ? written : Math.floor((members.length * parseFloat(written)) / 100));
}

/** Nodes that are out for other reasons use up maxUnavailable, and the operator then waits without a word. */
export function stallOf(pool: MachineConfigPool, members: Node[]): string | undefined {
  const allowed = maxUnavailableOf(pool, members);
  const out = members.filter(isOutForOtherReasons);
  return out.length >= allowed
    ? `Pool ${pool.metadata.name} may have ${allowed} node unavailable, and ${describeUnavailable(out)}.`
    : undefined;
}

export function describeUnavailable(nodes: Node[]): string {
  return listSome(nodes.map((node) => `${node.metadata.name} is ${unavailability(node)}`));
}

/**
 * Whether the pool and every one of its nodes are on its target. `Updated=True` alone is not enough:
 * it describes the previous config for several seconds after a change.
 */
export function isComplete(pool: MachineConfigPool, members: Node[]): boolean {
  const { status, spec, metadata } = pool;
  return (
    status !== undefined &&
    status.observedGeneration === metadata.generation &&
    status.configuration?.name === spec.configuration?.name &&
    [status.machineCount, status.updatedMachineCount, status.readyMachineCount].every(
      (count) => (count ?? 0) === members.length,
    ) &&
    !status.unavailableMachineCount &&
    !status.degradedMachineCount &&
    isTrue(pool, 'Updated') &&
    !isTrue(pool, 'Degraded') &&
    members.every((node) => isBack(node, pool))
  );
}

/** Whether the pool's status has caught up with its nodes, whatever state those are in. */
export function statusIsCurrent(pool: MachineConfigPool, members: Node[]): boolean {
  const counts = [
    members,
    members.filter((node) => isUpdated(node, pool)),
    members.filter((node) => isBack(node, pool)),
  ].map(({ length }) => length);
  const { machineCount = 0, updatedMachineCount = 0, readyMachineCount = 0, observedGeneration } = pool.status ?? {};
  return (
    observedGeneration === pool.metadata.generation &&
    [machineCount, updatedMachineCount, readyMachineCount].join() === counts.join()
  );
}
