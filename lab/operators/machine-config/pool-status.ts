import { dated, isReady, type Condition, type Node } from '../../api/kinds.ts';
import type { Era } from '../../eras.ts';
import { notesOf, type Pool } from './kinds.ts';

export const isSchedulable = (node: Node): boolean => isReady(node) && !node.spec.unschedulable;
export const isFailing = (node: Node): boolean => /^(Degraded|Unreconcilable)$/.test(notesOf(node).state ?? '');

function isDone(node: Node): boolean {
  const { currentConfig, desiredConfig, state } = notesOf(node);
  return currentConfig === desiredConfig && state === 'Done';
}

/** Unready, cordoned by anyone, or in the middle of an update. */
export function isUnavailable(node: Node): boolean {
  return !isSchedulable(node) || (!isDone(node) && !isFailing(node));
}

function condition(type: string, holds: boolean, message = '', reason = ''): Condition {
  return { type, status: holds ? 'True' : 'False', reason: holds ? reason : '', message: holds ? message : '' };
}

export function poolStatus(pool: Pool, members: Node[], era: Era, renderFailure?: string): NonNullable<Pool['status']> {
  const { configuration: target = {}, paused } = pool.spec;
  const updated = members.filter((node) => isDone(node) && notesOf(node).currentConfig === target.name);
  const ready = updated.filter(isSchedulable);
  const failing = members.filter(isFailing);
  const done = target.name !== undefined && ready.length === members.length;
  const goal = era === '4.3' ? target.name : `MachineConfig ${target.name}`;
  const held = !done && paused && era === 'current';
  const reports = failing.map(
    (node) => `Node ${node.metadata.name} is reporting: ${JSON.stringify(notesOf(node).reason)}`,
  );
  const conditions = [
    condition(
      'RenderDegraded',
      !!renderFailure,
      `Failed to render configuration for pool ${pool.metadata.name}: ${renderFailure}`,
    ),
    condition(
      'NodeDegraded',
      failing.length > 0,
      reports.join(', '),
      `${failing.length} nodes are reporting degraded status on sync`,
    ),
    condition('Degraded', failing.length > 0 || !!renderFailure),
    condition('Updated', done, `All nodes are updated with ${goal}`),
    held
      ? { ...condition('Updating', false), message: `Pool is paused; will not update to ${goal}` }
      : condition('Updating', !done && !!target.name, `All nodes are updating to ${goal}`),
  ];
  const reached = pool.status?.configuration ?? {};
  return {
    observedGeneration: pool.metadata.generation,
    configuration: done && (era === 'current' || reached.name !== target.name) ? target : reached,
    machineCount: members.length,
    updatedMachineCount: updated.length,
    readyMachineCount: ready.length,
    unavailableMachineCount: members.filter(isUnavailable).length,
    degradedMachineCount: failing.length,
    conditions: dated(conditions, pool.status?.conditions),
  };
}
