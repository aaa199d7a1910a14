import type { Cluster, Name, View } from 'reverify';
import { events, type Event } from 'reverify/domain';

export function viewServiceEvents(cluster: Cluster, { namespace, name }: Name): Promise<View<Event>> {
  return cluster.view(events, { namespace, fields: `involvedObject.kind=Service,involvedObject.name=${name}` });
}

export function oldestFirst(seen: Event[]): Event[] {
  return seen.toSorted((one, other) => (one.lastTimestamp ?? '').localeCompare(other.lastTimestamp ?? ''));
}

/** By type, since the reasons were renamed: CreatingLoadBalancerFailed on 3.11 is SyncLoadBalancerFailed today. */
export function latestWarning(seen: Event[]): string | undefined {
  const warning = oldestFirst(seen).findLast(({ type }) => type === 'Warning');
  return warning && `${warning.reason}: ${warning.message}`;
}

/** Whether the service controller has begun to work on the Service. */
export function isTakenUp(seen: Event[]): boolean {
  return seen.some(({ reason = '' }) => reason.includes('LoadBalancer'));
}

/** Azure's wording is not stable, so this only ever excuses the product. */
export function blamesEnvironment(warning = ''): boolean {
  return /^UnAvailableLoadBalancer|quota|LimitReached|SubnetIsFull|Authori[sz]ation|DisallowedByPolicy|TooManyRequests|throttl|rate limit/i.test(
    warning,
  );
}
