import type { Node } from 'reverify';
import { machineConfigGroup } from 'reverify/machine-config';
import { departureOf, isReady } from 'reverify/node';

export const wentUnready = 'went unready';
export const cordoned = 'is cordoned';
const updating = 'is being updated by the Machine Config Operator';

export function bootIdOf(node: Node | undefined): string | undefined {
  return node?.status?.nodeInfo?.bootID;
}

function identityOf({ metadata, spec, status }: Node): Record<string, string | undefined> {
  const addresses = status?.addresses?.map(({ address }) => address) ?? [];
  return {
    UID: metadata.uid,
    providerID: spec?.providerID?.toLowerCase(),
    addresses: [...new Set(addresses)].sort().join(' '),
  };
}

/** What has happened to a node that was Ready, as phrases. `now` is undefined once it has gone. */
export function disturbancesOf(before: Node, now: Node | undefined): string[] {
  if (!now) return ['was deleted'];
  const [was, is] = [identityOf(before), identityOf(now)];
  // The time gives away a dip that began and ended while the watch was away.
  const readySince = (node: Node): unknown =>
    node.status?.conditions?.find(({ type }) => type === 'Ready')?.lastTransitionTime;
  return [
    ...(isReady(now) && readySince(now) === readySince(before) ? [] : [wentUnready]),
    ...(bootIdOf(now) === bootIdOf(before) ? [] : [`rebooted (boot id ${bootIdOf(before)}, then ${bootIdOf(now)})`]),
    ...Object.keys(was)
      .filter((field) => was[field] !== is[field])
      .map((field) => `changed its ${field} (${was[field]}, then ${is[field]})`),
  ];
}

/** The sign that someone is taking the node down on purpose, if there is one. A scale-set upgrade gives none. */
export function plannedWorkOn(node: Node): string | undefined {
  if (configOf(node, 'current') !== configOf(node, 'desired')) return updating;
  return departureOf(node) ?? (node.spec?.unschedulable ? cordoned : undefined);
}

/** Why a disturbance of this node would not be the load balancer's doing, if there is a reason. */
export function excuseFor(before: Node, now: Node): string | undefined {
  // A whole update may pass while the watch is away.
  const wasUpdated = configOf(before, 'current') !== configOf(now, 'current');
  return plannedWorkOn(now) ?? (wasUpdated ? updating : undefined);
}

function configOf({ metadata }: Node, which: 'current' | 'desired'): string | undefined {
  return metadata.annotations?.[`${machineConfigGroup}/${which}Config`];
}
