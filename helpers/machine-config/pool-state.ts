import { isTrue, type Node } from 'reverify';
import { listSome } from 'reverify/domain';
import { annotation, isMidUpdate, isReady, isUpdated, unavailability, type MachineConfigPool } from 'reverify/node';

export function isBack(node: Node, pool: MachineConfigPool): boolean {
  return isUpdated(node, pool) && !unavailability(node);
}

export type NodePhase = 'ready' | 'cordoned' | 'rebooting' | 'degraded';

export function phaseOf(node: Node): NodePhase {
  if (/^(Degraded|Unreconcilable)$/.test(annotation(node, 'state') ?? '')) return 'degraded';
  return !isReady(node) ? 'rebooting' : node.spec?.unschedulable ? 'cordoned' : 'ready';
}

export function pauseOf({ metadata, spec }: MachineConfigPool): string | undefined {
  return spec.paused ? `Pool ${metadata.name} is paused, so its nodes are not updated.` : undefined;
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
