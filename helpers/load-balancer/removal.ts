import { z } from 'zod';
import { defineSettle } from '../cluster/change/settle.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { isOlderThan } from '../cluster/identity.ts';
import { nameOf, type Name } from '../cluster/kinds.ts';
import { done, pending, waitFor } from '../cluster/observe/wait.ts';
import { services } from './kinds.ts';
import { blamesEnvironment, isTakenUp, latestWarning, viewServiceEvents } from './service-events.ts';

/** From Kubernetes 1.16 a finalizer keeps the Service until its load balancer has gone. */
function hasCleanupFinalizer({ identity }: Cluster): boolean {
  return identity.release !== undefined && !isOlderThan(identity, '4.3');
}

/** Waits until Azure is rid of a deleted Service's load balancer. Holds at once if it never had one. */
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
      if (service.get(name)) return pending(warning ?? 'the Service is still there');
      const isDeleted = events.items.some(({ reason }) => reason === 'DeletedLoadBalancer');
      return isDeleted || hasCleanupFinalizer(cluster) || !isTakenUp(events.items)
        ? done()
        : pending(warning ?? 'the Service has gone, but there is no DeletedLoadBalancer event');
    },
  });
}

/** Ends before the namespace is deleted, which would take the only sign of the removal with it. */
export const loadBalancerRemoved = defineSettle(
  'load-balancer-removed',
  { namespace: z.string(), name: z.string() },
  waitForRemoval,
);
