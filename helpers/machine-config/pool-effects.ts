// What a write to a pool or a node disturbs: it may bring a config to nodes, or nodes to another config.
import { isDeepStrictEqual } from 'node:util';
import { nodes as nodeKind, type Cluster, type Node } from 'reverify';
import {
  changes,
  effectsOn,
  hasStatus,
  ignoring,
  isFromRun,
  listSome,
  type Effect,
  type EffectRule,
  type Write,
} from 'reverify/domain';
import { annotation, machineConfigPools, matches, type MachineConfigPool } from 'reverify/node';
import { generatedConfigsOf } from './generated-configs.ts';
import { group, kubeletConfigs, poolConfigKinds } from './kinds.ts';
import { nodeRolePrefix } from './marks.ts';
import { managingPool } from './membership.ts';
import { givenLayout, isLeftover, rebooting, resting, withHeirs, withNodes, type Layout } from './reach.ts';
import { generatedConfigsRemoved, nodeBackInItsPool } from './settling.ts';

type PoolWrite = Write<MachineConfigPool>;

function rebootingInto(nodes: Node[], what: string): string {
  return `reboots ${listSome(nodes.map(({ metadata }) => metadata.name))} into ${what}`;
}

function movingNodes(write: PoolWrite, layout: Layout): Effect | undefined {
  const { subject, before, after, ours } = write;
  const others = layout.pools.filter(({ metadata }) => metadata.name !== subject.name);
  const homesOf = (node: Node): (string | undefined)[] =>
    [before, after].map((pool) => managingPool(node, pool ? [...others, pool] : others));
  const moved = layout.nodes.filter((node) => new Set(homesOf(node)).size > 1);
  if (moved.length === 0) return undefined;
  const involved = layout.pools.filter(({ metadata }) => moved.some((node) => homesOf(node).includes(metadata.name)));
  // A pool of ours is undone by deleting it. Its rendered config goes with it, and a node that still runs that degrades.
  const strands = ours && (!after || moved.some((node) => homesOf(node)[1] === subject.name));
  const advice = ' (a pool must be empty when it is made and deleted: move nodes by their labels)';
  return {
    disturbs: rebootingInto(moved, 'another pool'),
    ...(strands && { permanent: rebootingInto(moved, `another pool${advice}`), undo: false }),
    settles: resting(involved, layout, { write, showsInSources: true }),
  };
}

/** Taking a label off a pool reverts nothing, so only the configs that newly select it count. */
async function attractingConfigs(write: PoolWrite, layout: Layout, cluster: Cluster): Promise<Effect | undefined> {
  const { subject, before, after, ours } = write;
  const pool = layout.pools.filter(({ metadata }) => metadata.name === subject.name);
  const reached = withNodes(withHeirs(pool, layout), layout);
  // Nobody else selects on the labels that carry a run's id, so not being shown other kinds is no risk for those.
  const isPrivate = Object.entries(after?.metadata.labels ?? {}).every(
    ([key, value]) => before?.metadata.labels?.[key] === value || value.includes(cluster.runId),
  );
  if (isPrivate && reached.length === 0) return undefined;
  const lists = poolConfigKinds.map((kind) =>
    cluster.list(kind).catch(isPrivate && kind !== kubeletConfigs ? ignoring(403, 404) : ignoring(404)),
  );
  const attracted = (await Promise.all(lists))
    .flatMap((configs) => configs ?? [])
    .filter(({ spec }) => matches(spec?.machineConfigPoolSelector, after?.metadata.labels))
    .filter(({ spec }) => !matches(spec?.machineConfigPoolSelector, before?.metadata.labels));
  const theirs = attracted.find((config): boolean => !isFromRun(config, cluster.runId));
  const disturbs =
    rebooting(reached) ?? (theirs && `has ${theirs.kind} ${theirs.metadata.name} select pool ${subject.name}`);
  if (attracted.length === 0 || !disturbs) return undefined;
  return {
    disturbs,
    ...(theirs && !ours && { permanent: `${disturbs}, with settings that no undo takes off the pool`, undo: true }),
    settles: resting(reached, layout, { write, showsInSources: true }),
  };
}

function changingTarget(write: PoolWrite, layout: Layout): Effect | undefined {
  const named = layout.pools.filter(({ metadata }) => metadata.name === write.subject.name);
  // Custom pools follow the operating system of the workers.
  const changesOs = changes(write, 'spec', 'osImageStream');
  const pool = withNodes(changesOs ? withHeirs(named, layout) : named, layout);
  if (pool.length === 0) return undefined;
  const rerenders =
    changesOs || changes(write, 'spec', 'machineConfigSelector') || changes(write, 'spec', 'configuration');
  const unpauses = write.before?.spec.paused && !write.after?.spec.paused;
  // Pausing disturbs nothing, but its undo lets through whatever has gathered.
  return {
    disturbs: rerenders || unpauses ? rebooting(pool) : undefined,
    settles: resting(pool, layout, { write, showsInSources: !rerenders }),
  };
}

/** The operator lifts its cordon when the update ends. An undo after that would cordon the node for good. */
function liftingOperatorsCordon({ before, after, subject }: Write<Node>): Effect | undefined {
  if (!before?.spec?.unschedulable || !after || after.spec?.unschedulable) return undefined;
  const rest = ({ metadata, spec }: Node): object => [
    { ...metadata, resourceVersion: '', managedFields: [] },
    { ...spec, unschedulable: false },
  ];
  const isUpdating = annotation(before, 'state') === 'Working';
  if (!isUpdating || !isDeepStrictEqual(rest(before), rest(after))) return undefined;
  return { transient: true, settles: [nodeBackInItsPool({ node: subject.name })] };
}

export const poolEffects: EffectRule[] = [
  effectsOn(nodeKind, liftingOperatorsCordon),
  effectsOn(machineConfigPools, (write, cluster) =>
    changes(write, 'spec', 'nodeSelector') ? givenLayout(cluster, (layout) => movingNodes(write, layout)) : undefined,
  ),
  effectsOn(machineConfigPools, (write, cluster) =>
    write.before &&
    write.after &&
    ['machineConfigSelector', 'configuration', 'osImageStream', 'paused'].some((field) => changes(write, 'spec', field))
      ? givenLayout(cluster, (layout) => changingTarget(write, layout))
      : undefined,
  ),
  effectsOn(machineConfigPools, (write, cluster) =>
    write.after && changes(write, 'metadata', 'labels')
      ? givenLayout(cluster, (layout) => attractingConfigs(write, layout, cluster))
      : undefined,
  ),
  effectsOn(machineConfigPools, async (write, cluster) => {
    if (write.before) return { contained: write.ours && !changes(write, 'spec', 'pinnedImageSets') };
    const pool = write.subject.name;
    const madeAt = isLeftover(write) ? write.after?.metadata.creationTimestamp : undefined;
    const kept = (await generatedConfigsOf(cluster, pool))
      .filter(({ metadata }) => !madeAt || (metadata.creationTimestamp ?? '') < madeAt)
      .map(({ metadata }) => metadata.name);
    return { contained: true, settles: [generatedConfigsRemoved({ pool, kept, required: false })] };
  }),
  effectsOn(nodeKind, async (write, cluster) => {
    const { before, after, subject } = write;
    if (!before || !after) return undefined;
    const effect = (what: string): Effect => ({
      disturbs: rebootingInto([after], what),
      settles: [nodeBackInItsPool({ node: subject.name })],
    });
    if (['desiredConfig', 'desiredImage'].some((key) => changes(write, 'metadata', 'annotations', `${group}/${key}`)))
      return effect('another config');

    const keys = Object.keys({ ...before.metadata.labels, ...after.metadata.labels }).filter((key) =>
      changes(write, 'metadata', 'labels', key),
    );
    if (keys.length === 0) return undefined;
    // Where we may not see the pools, a role is what one would select on.
    const pools = await cluster.list(machineConfigPools).catch((error: unknown) => {
      if (hasStatus(error, 404)) return [];
      return ignoring(403)(error);
    });
    if (!pools)
      return keys.some((key) => key.startsWith(nodeRolePrefix)) ? effect('whatever pool has that role') : undefined;
    const home = managingPool(after, pools);
    if (home === managingPool(before, pools)) return undefined;
    return home ? effect(`pool ${home}`) : { ...effect(''), disturbs: `takes ${subject.name} out of every pool` };
  }),
];
