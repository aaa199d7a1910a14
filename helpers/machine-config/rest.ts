// When pools are at rest after a write or its undo. A pool looks at rest also while the operator has yet to notice it.
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import {
  done,
  Inconclusive,
  isTrue,
  nodes as nodeKind,
  pending,
  pods as podKind,
  waitFor,
  watchFor,
  type Cluster,
  type Node,
} from 'reverify';
import { currentScope, editsToUndo, ignoring, listSome } from 'reverify/domain';
import {
  annotation,
  degradationOf,
  imageOf,
  isMidUpdate,
  isUpdated,
  machineConfigPools,
  unavailability,
  type MachineConfigPool,
} from 'reverify/node';
import { controllerPods, machineConfigs, poolConfigKinds, sourcesOf } from './kinds.ts';
import { membersOf } from './membership.ts';
import { isBack, isOutForOtherReasons } from './pool-state.ts';
import { phaseOf } from './pool-state.ts';
import { ownConfigsRendered } from './rendering.ts';
import { waitForRollout } from './rollout.ts';

/** A pool as it was before a write. */
export const baselineSchema = z.object({
  /** Its rendered config. Null where that is not known. */
  target: z.string().nullable(),
  /** The rendered configs and the images that its nodes ran. */
  configs: z.array(z.string()),
  images: z.array(z.string()),
  /** Nodes that were out or degraded already. */
  out: z.array(z.string()),
});

export type Baseline = z.output<typeof baselineSchema>;

export const unknownBaseline: Baseline = { target: null, configs: [], images: [], out: [] };

export function baselineOf(pool: MachineConfigPool, members: Node[]): Baseline {
  return {
    target: pool.spec.configuration?.name ?? null,
    configs: [...new Set(members.flatMap((node) => annotation(node, 'currentConfig') ?? []))],
    images: [...new Set(members.map(imageOf))],
    out: members
      .filter((node) => isOutForOtherReasons(node) || phaseOf(node) === 'degraded')
      .map(({ metadata }) => metadata.name),
  };
}

/** Nothing shows what the controllers have read and not yet written, and each of them holds a change for 5 s. */
export async function allowForOperator(cluster: Cluster): Promise<void> {
  using pools = await cluster.view(machineConfigPools);
  await watchFor({
    what: 'for a change that the Machine Config Operator has yet to act on (deadlines.poolQuiet)',
    over: [pools],
    durationMs: currentScope().settings.deadlines.poolQuiet,
    inspect: () => 'its pools may still be rendered anew',
  });
}

/**
 * Waits until the operator has taken up an undo, and then for the nodes. Where the undo `showsInSources`, the first is
 * when no pool lists a MachineConfig that has gone. Otherwise it is when each pool has its former target again.
 * Pools without nodes are not waited for.
 */
export async function waitForRest(
  cluster: Cluster,
  before: Record<string, Baseline>,
  { showsInSources, undone }: { showsInSources: boolean; undone: boolean },
): Promise<void> {
  if (!undone) await ownConfigsRendered(cluster);
  const [pools, nodes] = await Promise.all([cluster.list(machineConfigPools), cluster.list(nodeKind)]);
  const awaited: string[] = [];
  for (const pool of pools) {
    const { name } = pool.metadata;
    if (membersOf(name, pools, nodes).length === 0) continue;
    // A KubeletConfig or the like may have come to select a pool after it was written.
    const generated = sourcesOf(pool).filter((source) => /^99-.*-(kubelet|containerruntime)(-\d+)?$/.test(source));
    if (Object.hasOwn(before, name) || (await vanished(cluster, generated)).length > 0) awaited.push(name);
  }
  if (awaited.length === 0) return;

  // The nodes roll back meanwhile, so this adds nothing to a rollback that has begun.
  await allowForOperator(cluster);
  if (undone && !showsInSources) await formerTargets(cluster, before);
  for (const pool of awaited) {
    await renderedAnew(cluster, pool);
    const isSettled = settledSince(before[pool] ?? unknownBaseline, cluster);
    await waitForRollout(cluster, {
      pool,
      to: undone ? 'finish rolling back' : 'finish its rollout',
      rollback: true,
      isSettled,
    });
  }
}

/** Those MachineConfigs that have gone, or will since what they were generated from has. */
async function vanished(cluster: Cluster, names: string[]): Promise<string[]> {
  const hasVanished = async (name: string): Promise<boolean> => {
    const config = await cluster.find(machineConfigs, { name });
    const [owner] = config?.metadata.ownerReferences ?? [];
    const ownerKind = poolConfigKinds.find(({ kind }) => kind === owner?.kind);
    return !config || (!!owner && !!ownerKind && !(await cluster.find(ownerKind, { name: owner.name })));
  };
  const answers = await Promise.all(names.map((name) => hasVanished(name).catch(ignoring(403))));
  return names.filter((_name, index) => answers[index]);
}

async function renderedAnew(cluster: Cluster, name: string): Promise<void> {
  const seen = await cluster.find(machineConfigPools, { name });
  const stale = await vanished(cluster, sourcesOf(seen));
  if (stale.length === 0) return;
  await cluster.waitForObject(
    machineConfigPools,
    { name },
    {
      who: `pool ${name}`,
      to: `be rendered without ${listSome(stale)}`,
      // The controller may itself be on a node that is being drained.
      deadline: 'nodeUpdate',
      blame: 'cluster',
      // Someone else's config may take the same name, so any new target is worth another look.
      until: (pool) =>
        pool &&
        pool.spec.configuration?.name === seen?.spec.configuration?.name &&
        sourcesOf(pool).some((source) => stale.includes(source))
          ? pending(degradationOf(pool) ?? 'the operator has not noticed yet')
          : done(),
    },
  );
  await renderedAnew(cluster, name);
}

/** A pool that someone else has changed meanwhile never returns, so a running controller gets only its deadline. */
async function formerTargets(cluster: Cluster, before: Record<string, Baseline>): Promise<void> {
  const { settings, signal, progress } = currentScope();
  using pools = await cluster.view(machineConfigPools);
  using nodes = await cluster.view(nodeKind);
  const away = (): string[] =>
    Object.entries(before).flatMap(([name, { target, images }]) => {
      const members = membersOf(name, pools.items, nodes.items);
      const isHome =
        pools.get(name)?.spec.configuration?.name === target && members.every((node) => images.includes(imageOf(node)));
      return isHome || members.length === 0 ? [] : [name];
    });
  let isOverdue = false;
  await waitFor({
    who: `pool ${listSome(Object.keys(before))}`,
    to: 'return to the config from before',
    deadline: 2 * settings.deadlines.controller,
    blame: 'cluster',
    over: [pools, nodes],
    alsoOn: delay(settings.deadlines.controller, undefined, { signal, ref: false }).then(() => (isOverdue = true)),
    until: () => (isOverdue || away().length === 0 ? done() : pending(`${listSome(away())} has another`)),
  });
  await Promise.all([pools.sync(), nodes.sync()]);
  if (away().length === 0) return;

  const pods = await cluster.list(podKind, controllerPods).catch(ignoring(403));
  const notBack = `Pool ${listSome(away())} is not known to have its config from before`;
  if (pods && !pods.some((pod) => isTrue(pod, 'Ready')))
    throw new Inconclusive(`${notBack}, and no pod of the machine-config-controller is Ready to render it.`);
  const degradation = away().flatMap((name) => {
    const pool = pools.get(name);
    return (pool && isTrue(pool, 'RenderDegraded') && degradationOf(pool)) || [];
  });
  if (degradation.length > 0) throw new Inconclusive(`${notBack}. ${degradation.join(' ')}`);
  progress.warn(`${notBack}. The operator has had its time (deadlines.controller), so another change is assumed.`);
}

function settledSince({ configs, out }: Baseline, cluster: Cluster): (node: Node, pool: MachineConfigPool) => boolean {
  // The step that ends our own pause comes later, and has its own wait.
  const willBeUnpaused = ({ metadata }: MachineConfigPool): boolean =>
    editsToUndo(cluster, machineConfigPools, metadata).some(({ path, before }) => path.at(-1) === 'paused' && !before);
  return (node, pool) => {
    const wasOut = out.includes(node.metadata.name);
    if (isBack(node, pool) || (wasOut && (isUpdated(node, pool) || phaseOf(node) === 'degraded'))) return true;
    if (!pool.spec.paused || isMidUpdate(node) || (unavailability(node) && !wasOut)) return false;
    return configs.includes(annotation(node, 'currentConfig') ?? '') || willBeUnpaused(pool);
  };
}
