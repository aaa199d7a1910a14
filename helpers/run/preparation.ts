import type { Cluster } from '../cluster/cluster.ts';
import { isOlderThan } from '../cluster/identity.ts';
import { MissingPermissions } from '../cluster/permissions.ts';
import { whyUnmanaged, type Hub } from '../hive/hub.ts';
import type { Check } from '../scenario/catalog.ts';
import type { Cost, Met, Needs } from '../scenario/need.ts';
import { Inconclusive, NotApplicable, statusOf } from '../scenario/outcomes.ts';
import { here } from '../scenario/scope.ts';
import type { Site } from './site.ts';

export function usesHub(check: Check): boolean {
  return Object.values(check.needs ?? {}).some((need) => need.usesHub);
}

/**
 * Meets a check's needs without changing anything, and adds what it will cost to `cost`.
 * Throws what the check would end with if it cannot run. "Does not apply" outranks "the cluster is sick".
 */
export async function prepare(
  check: Check,
  site: Site,
  { named, cost }: { named: boolean; cost: Cost },
): Promise<Met<Needs>> {
  const { settings } = here().scope;
  const costs = ({ reboots = 0, machines = 0, disturbs = [] }: Partial<Cost>): void => {
    Object.assign(cost, {
      reboots: cost.reboots + reboots,
      machines: cost.machines + machines,
      disturbs: [...cost.disturbs, ...disturbs],
    });
  };
  const obstacles: unknown[] = [];
  const noteObstacle = (error: unknown): undefined => {
    if (statusOf(error) === 'skipped') throw error;
    obstacles.push(error);
  };

  const met: Record<string, unknown> = {};
  const reached = await reach(check, site).catch(noteObstacle);
  if (reached) {
    const { id, fixedIn } = check.bug;
    if (fixedIn && !named && isOlderThan(reached.cluster.identity, fixedIn)) {
      throw new NotApplicable(
        `Fixed in ${fixedIn}, and this cluster is ${reached.cluster.identity.release}. To verify a backport, name it: --bug ${id}.`,
      );
    }
    for (const [name, need] of Object.entries(check.needs ?? {}))
      met[name] = await need.meet({ ...reached, settings, costs }).catch(noteObstacle);
  }
  if (check.disrupts && !settings.allowDisruption)
    throw new NotApplicable(`This check ${check.disrupts}. Allow that with --allow-disruption.`);
  if (!reached || obstacles.length > 0) throw MissingPermissions.merge(obstacles) ?? obstacles[0];
  return { ...met, cluster: reached.cluster };
}

async function reach(check: Check, site: Site): Promise<{ cluster: Cluster; hub?: Hub }> {
  if (!usesHub(check)) return { cluster: await site.target() };
  const hub = await site.hub();
  const unmanaged = whyUnmanaged(hub.deployment);
  if (unmanaged) throw new Inconclusive(unmanaged);
  const cluster = await site.managed(hub);
  for (const { ledger } of [hub.cluster, cluster]) await ledger.requireFree();
  return { cluster, hub };
}
