// Which nodes a write gets to, and the effect of that.
import { nodes as nodeKind, type Cluster, type Node } from 'reverify';
import { hasStatus, listSome, type Effect, type Write } from 'reverify/domain';
import { machineConfigPools, type MachineConfigPool } from 'reverify/node';
import { heirsOf, membersOf } from './membership.ts';
import { baselineOf } from './rest.ts';
import { allPoolsAtRest, poolsAtRest } from './settling.ts';

export interface Layout {
  pools: MachineConfigPool[];
  nodes: Node[];
}

/** A cluster without pools has nothing to roll. Where we may not look, anything may roll. */
export async function givenLayout(
  cluster: Cluster,
  assess: (layout: Layout) => Effect | undefined | Promise<Effect | undefined>,
): Promise<Effect | undefined> {
  try {
    const pools = await cluster.list(machineConfigPools);
    return pools.length > 0 ? await assess({ pools, nodes: await cluster.list(nodeKind) }) : undefined;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    if (!hasStatus(error, 403)) throw error;
    return { disturbs: 'may reboot nodes, for all that this user is allowed to see', settles: [allPoolsAtRest({})] };
  }
}

export function withHeirs(chosen: MachineConfigPool[], { pools }: Layout): MachineConfigPool[] {
  return [...new Set(chosen.flatMap((pool) => [pool, ...heirsOf(pool.metadata.name, pools)]))];
}

export function withNodes(chosen: MachineConfigPool[], { pools, nodes }: Layout): MachineConfigPool[] {
  return chosen.filter(({ metadata }) => membersOf(metadata.name, pools, nodes).length > 0);
}

/** `restore` asks about what a lost run has made, as if it were being created. */
export function isLeftover({ before, after }: Write): boolean {
  return !before && !!after?.metadata.resourceVersion;
}

/** The wait for these pools. For `showsInSources`, see `waitForRest`. */
export function resting(
  chosen: MachineConfigPool[],
  { pools, nodes }: Layout,
  { write, showsInSources }: { write: Write; showsInSources: boolean },
): Effect['settles'] {
  const before = chosen.map((pool) => {
    const baseline = baselineOf(pool, membersOf(pool.metadata.name, pools, nodes));
    return [pool.metadata.name, isLeftover(write) ? { ...baseline, target: null, configs: [] } : baseline] as const;
  });
  return [poolsAtRest({ before: Object.fromEntries(before), showsInSources })];
}

export function rebooting(pools: MachineConfigPool[]): string | undefined {
  const names = pools.map(({ metadata }) => metadata.name);
  return names.length > 0 ? `reboots the nodes of pool${names.length > 1 ? 's' : ''} ${listSome(names)}` : undefined;
}
