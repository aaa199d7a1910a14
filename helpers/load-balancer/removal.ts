import { z } from 'zod';
import { defineSettle, done, pending, waitFor, type Cluster, type Name } from 'reverify';
import { isOlderThan, nameOf } from 'reverify/domain';
import { cleanupFinalizer, isLoadBalancer, services } from './kinds.ts';
import { blamesEnvironment, isTakenUp, latestWarning, viewServiceEvents } from './service-events.ts';

/** From Kubernetes 1.16 a finalizer keeps the Service until its load balancer has gone. */
function hasCleanupFinalizer({ identity }: Cluster): boolean {
  return identity.release !== undefined && !isOlderThan(identity, '4.3');
}

/** Waits until the cloud is rid of the load balancer of a Service that was deleted or given another type. Holds at once if it never had one. */
export async function waitForRemoval(cluster: Cluster, name: Name): Promise<void> {
  using service = await cluster.view(services, name);
  using events = await viewServiceEvents(cluster, name);
  await waitFor({
    who: `the load balancer of Service ${nameOf(name)}`,
    to: 'go away',
    deadline: 'loadBalancer',
    blame: () => {
      const warning = latestWarning(events.items) ?? '';
      return /delet|cleanup/i.test(warning) && !blamesEnvironment(warning) ? 'product' : 'cluster';
    },
    over: [service, events],
    until: () => {
      const warning = latestWarning(events.items);
      const seen = service.get(name);
      if (seen?.metadata.deletionTimestamp) return pending(warning ?? 'the Service is still there');
      // Someone else wants it so.
      if (isLoadBalancer(seen)) return done();
      if (seen?.metadata.finalizers?.includes(cleanupFinalizer))
        return pending(warning ?? `the Service still has the finalizer ${cleanupFinalizer}`);
      const isDeleted = events.items.some(({ reason }) => reason === 'DeletedLoadBalancer');
      return isDeleted || hasCleanupFinalizer(cluster) || !isTakenUp(events.items)
        ? done()
        : pending(warning ?? 'there is no DeletedLoadBalancer event');
    },
  });
}

/** Ends before the namespace is deleted, which would take the only sign of the removal with it. */
export const loadBalancerRemoved = defineSettle(
  'load-balancer-removed',
  { namespace: z.string(), name: z.string() },
  waitForRemoval,
);
