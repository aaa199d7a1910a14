import { done, Inconclusive, nodes as nodeKind, pending, waitFor, type Cluster, type Look, type Node } from 'reverify';
import { listSome } from 'reverify/domain';
import {
  blockedEvictions,
  degradationOf,
  isMidUpdate,
  machineConfigPools,
  type MachineConfigPool,
} from 'reverify/node';
import { sourcesOf } from './kinds.ts';
import { membersOf } from './membership.ts';
import { explainAbsence, isAway } from './node-return.ts';
import {
  describeUnavailable,
  isBack,
  isComplete,
  isOutForOtherReasons,
  pauseOf,
  phaseOf,
  stallOf,
  statusIsCurrent,
} from './pool-state.ts';
import { chartRollout } from './rollout-chart.ts';

export interface Rollout {
  pool: string;
  /** Completes "pool X did not ...". */
  to: string;
  /** Whether the pool's target is rendered from the right MachineConfigs yet. */
  isTarget?: (sources: string[]) => boolean;
  /** Nodes that must be in the pool by the end. */
  joining?: string[];
  /** Waits only for the joining nodes, and for the pool's status to count them. */
  joiningOnly?: boolean;
  /** A rollback is still worth waiting for on a degraded pool, since it may be the cure. */
  rollback?: boolean;
  /** A node that stays away after its reboot fails the check. */
  verifiesReturn?: boolean;
  /** Which nodes need no more waiting for, where that is not only those that are back on the target. */
  isSettled?: (node: Node, pool: MachineConfigPool) => boolean;
}

/** Waits until the rollout is really complete, and returns the pool's nodes. The deadline is for each next node. */
export async function waitForRollout(cluster: Cluster, rollout: Rollout): Promise<Node[]> {
  using pools = await cluster.view(machineConfigPools);
  using nodes = await cluster.view(nodeKind);
  const members = (): Node[] => membersOf(rollout.pool, pools.items, nodes.items);
  const charted = [
    ...(rollout.joiningOnly ? [] : members().map(({ metadata }) => metadata.name)),
    ...(rollout.joining ?? []),
  ];
  using charting = chartRollout(`Pool ${rollout.pool}: ${rollout.rollback ? 'rollback' : 'rollout'}`, nodes, charted);

  const away = (): Node | undefined =>
    rollout.verifiesReturn ? members().find((node) => isAway(node, pools.get(rollout.pool))) : undefined;

  return await waitFor({
    who: `pool ${rollout.pool}`,
    to: rollout.to,
    deadline: 'nodeUpdate',
    blame: () => (away() ? 'product' : 'cluster'),
    over: [pools, nodes],
    until: () => {
      const gone = rollout.joining?.find((name) => !nodes.get(name));
      if (gone && rollout.rollback) return done([]);
      if (gone) throw new Inconclusive(`Node ${gone} was deleted by someone else.`);
      return judgeRollout(rollout, pools.get(rollout.pool), members());
    },
    explain: async () => {
      const absent = away();
      if (absent) return explainAbsence(cluster, absent);
      const draining = members().filter((node) => isMidUpdate(node) && phaseOf(node) !== 'rebooting');
      const blocked = draining.length > 0 ? await blockedEvictions(cluster) : [];
      return blocked
        .filter(({ node }) => draining.some(({ metadata }) => metadata.name === node))
        .map(({ sentence }) => sentence);
    },
  });
}

function judgeRollout(rollout: Rollout, pool: MachineConfigPool | undefined, members: Node[]): Look<Node[]> {
  if (!pool) {
    if (rollout.rollback) return done([]);
    throw new Inconclusive(`Pool ${rollout.pool} was deleted by someone else.`);
  }
  const { joining = [], joiningOnly, isTarget = () => true, isSettled } = rollout;
  const awaited = joiningOnly ? members.filter(({ metadata }) => joining.includes(metadata.name)) : members;
  const absent = joining.filter((name) => !members.some(({ metadata }) => metadata.name === name));
  // The views were listed after the label was written, so this is no lag.
  if (absent.length > 0 && !rollout.rollback)
    throw new Inconclusive(`Someone else has taken ${listSome(absent)} out of pool ${rollout.pool}.`);
  const onTarget = isTarget(sourcesOf(pool));
  const back = awaited.filter((node) => (isSettled ?? isBack)(node, pool)).length;
  const complete =
    joiningOnly || isSettled ? back === awaited.length && statusIsCurrent(pool, members) : isComplete(pool, members);
  if (onTarget && absent.length === 0 && complete) return done(members);

  const degradation = degradationOf(pool);
  // A paused pool still finishes the nodes that it has begun.
  const isStuck = onTarget && back < awaited.length && !(isSettled && awaited.some(isMidUpdate));
  const obstacle = (isStuck ? pauseOf(pool) : undefined) ?? (rollout.rollback ? undefined : degradation);
  if (obstacle) throw new Inconclusive(obstacle);
  if (!onTarget) return pending(degradation ?? 'the new config is not rendered yet');
  if (absent.length > 0) return pending(`${listSome(absent)} is not in the pool yet`);

  const doing = { ready: 'updating', cordoned: 'draining or finishing', rebooting: 'rebooting', degraded: 'degraded' };
  const busy = members.filter(isMidUpdate).map((node) => `${node.metadata.name} is ${doing[phaseOf(node)]}`);
  const out = awaited.filter(isOutForOtherReasons);
  const details = [listSome(busy, 2), stallOf(pool, members) ?? describeUnavailable(out), degradation].filter(Boolean);
  return pending([`${back} of ${awaited.length} nodes updated`, ...details].join('; '), back);
}
