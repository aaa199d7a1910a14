import { selects } from 'reverify/domain';
import { autoscalerBounds, machineLabels, type Machine, type MachineSet } from './kinds.ts';

export function isLeaving({ metadata }: Machine): boolean {
  return metadata.deletionTimestamp !== undefined;
}

export function isMaster({ metadata }: Machine): boolean {
  return metadata.labels?.[machineLabels.type] === 'master';
}

/** The MachineSet or ControlPlaneMachineSet that keeps the Machine. */
export function keeperOf({ metadata }: Machine): { kind: string; name: string } | undefined {
  return metadata.ownerReferences?.find(({ kind }) => ['MachineSet', 'ControlPlaneMachineSet'].includes(kind));
}

export function isAutoscaled({ metadata }: MachineSet): boolean {
  return Number(metadata.annotations?.[autoscalerBounds.max]) > 0;
}

// Judged without the phase where possible, since releases before 4.3 do not keep one.

export function hasInstance({ spec, status }: Machine): boolean {
  return !!(spec.providerID || status?.addresses?.length || status?.nodeRef);
}

export function hasFailed({ status }: Machine): boolean {
  return status?.phase === 'Failed' || !!status?.errorReason || !!status?.errorMessage;
}

/** What keeps the Machine from running, for good or for now. */
export function troubleOf(machine: Machine): string | undefined {
  const { errorReason, errorMessage, providerStatus } = machine.status ?? {};
  // By its reason: early releases gave a failure the status True.
  const creation = providerStatus?.conditions?.find(({ reason }) => reason === 'MachineCreationFailed');
  if (hasFailed(machine))
    return [errorReason, errorMessage ?? creation?.message].filter(Boolean).join(': ') || 'it gives no reason';
  return creation && !hasInstance(machine) ? creation.message || creation.reason : undefined;
}

/** The cloud account has run out of something, which no product could help. */
export function isCloudLimit(trouble: string): boolean {
  return /quota|capacity|LimitExceeded|limit of|instance limit|Insufficient|not enough free addresses/i.test(trouble);
}

export function describeMachine(machine: Machine): string {
  const { name } = machine.metadata;
  const trouble = troubleOf(machine);
  if (isLeaving(machine)) return `${name} is being deleted`;
  if (hasFailed(machine)) return `${name} has failed (${trouble})`;
  if (machine.status?.nodeRef) return `${name} has the node ${machine.status.nodeRef.name}`;
  if (hasInstance(machine)) return `${name} has an instance but no node`;
  return `${name} has no instance${trouble ? ` (${trouble})` : ''}`;
}

export function machinesOf(sets: MachineSet[], all: Machine[]): Machine[] {
  return all.filter(({ metadata }) => sets.some(({ spec }) => selects(spec.selector, metadata.labels)));
}

export type Counts = Record<'desired' | 'current' | 'ready' | 'available', number>;

/** The columns of `oc get machinesets`, summed. */
export function countsOf(sets: MachineSet[]): Counts {
  const sum = (count: (set: MachineSet) => number | undefined): number =>
    sets.reduce((total, set) => total + (count(set) ?? 0), 0);
  return {
    desired: sum(({ spec }) => spec.replicas),
    current: sum(({ status }) => status?.replicas),
    ready: sum(({ status }) => status?.readyReplicas),
    available: sum(({ status }) => status?.availableReplicas),
  };
}

export function describeCounts({ desired, current, ready, available }: Counts): string {
  return `${desired} desired, ${current} current, ${ready} ready, ${available} available`;
}
