import {
  claim,
  Inconclusive,
  nodes as nodeKind,
  NotApplicable,
  premise,
  toCreate,
  toDo,
  toPatch,
  toRead,
  wholeCluster,
  type Cluster,
  type Need,
  type Node,
  type Permission,
} from 'reverify';
import {
  didYouMean,
  ignoring,
  infrastructures,
  isOlderThan,
  listSome,
  requireHealthyOperator,
  requireNoUpgrade,
  selects,
} from 'reverify/domain';
import {
  blockedEvictions,
  cpuCount,
  degradationOf,
  machineConfigPools,
  nodesWithoutOthersWork,
  nodesToDisturb,
  rolloutOf,
  toChooseNode,
  unavailability,
  type KubeletSettings,
  type MachineConfigPool,
} from 'reverify/node';
import { newPool } from './claims.ts';
import { controllerPods, group, kubeletConfigs, machineConfigs, performanceProfiles } from './kinds.ts';
import type { KubeletConfig } from './kinds.ts';
import { configInForce, machineConfigsOf } from './kubelet-config.ts';
import { newPoolName } from './marks.ts';
import { heirsOf, membersOf } from './membership.ts';
import { policyAgainstReboot, requireLogEndpoint, requireNotLayered, requireWritesAdmitted } from './obstacles.ts';
import { describeUnavailable, maxUnavailableOf, pauseOf, stallOf } from './pool-state.ts';
import { Pool } from './pool.ts';
import { canaryOffer, SharedPool, sharedCanary } from './shared-pool.ts';
import { RollingPool } from './rolling-pool.ts';

/** A new pool without nodes. It renders like any other, and reboots nothing. */
export function emptyPool(): Need<Pool> {
  return {
    async meet({ cluster }) {
      const pools = await meetOperator(cluster);
      claim(newPool(cluster.identity));
      const owner = configInForce(poolNamed('worker', pools), await cluster.list(kubeletConfigs), cluster.identity);
      const name = newPoolName(cluster);
      await requireWritesAdmitted(cluster, name);
      return new Pool(cluster, name, { isNew: true, owner });
    },
  };
}

export interface PoolRequirements {
  /** How many spare workers the new pool gets, if more than one. The check then has the cluster to itself. */
  nodes?: number;
  /** The new pool's `maxUnavailable`, if more than 1. The setting `maxWorkersOut` must allow as many. */
  maxUnavailable?: number;
  /** The node's return is what the check verifies: one that stays away after our config alone fails it. */
  verifiesReturn?: boolean;
  /** The fewest CPUs that each node must have. */
  cpus?: number;
  /** Settings of the pool's owner beside which the spec's own would stop a kubelet. */
  clashesWith?: string[];
  /** Use a canary node even where a whole pool is named. */
  canaryOnly?: boolean;
  /** The check reads the output of pods on these nodes, as `oc debug` does. */
  readsLogs?: boolean;
  /** How often the check waits for `rolledOut`, if not once. Each time costs a reboot of each node. */
  rollouts?: number;
  /**
   * The settings of the check's one KubeletConfig, which it gets back as `pool.declaredSettings`. Checks whose settings
   * go together then share a canary.
   */
  kubeletSettings?: KubeletSettings | ((nodes: Node[]) => KubeletSettings);
}

/** A pool with nodes: a new one of spare workers, or the whole pool that the setting `pool` names. */
export function poolToReconfigure(requirements: PoolRequirements = {}): Need<RollingPool> {
  const { kubeletSettings, rollouts = 1, clashesWith = [], nodes = 1, maxUnavailable, verifiesReturn } = requirements;
  for (const [option, value] of Object.entries({ nodes, maxUnavailable: maxUnavailable ?? 1 }))
    if (!Number.isInteger(value) || value < 1)
      throw new Error(`poolToReconfigure needs a whole number from 1 for ${option}, not ${value}.`);
  const isSpecial = nodes > 1 || !!maxUnavailable || !!verifiesReturn;
  const canaryOnly = requirements.canaryOnly || isSpecial;
  const mayShare = !!kubeletSettings && rollouts === 1 && !isSpecial;
  return {
    outline: { reboots: rollouts && nodes * (rollouts + 1), shares: mayShare ? sharedCanary : undefined },
    async meet({ cluster, settings, costs, explains, shares }) {
      const named = canaryOnly ? undefined : settings.pool;
      const pools = await meetOperator(cluster, [
        ...toPatch(nodeKind),
        ...toChooseNode,
        ...toRead(performanceProfiles),
      ]);
      const base = poolNamed(named ?? 'worker', pools);
      const mostOut = Math.min(nodes, maxUnavailable ?? 1);
      if (mostOut > settings.maxWorkersOut)
        throw new NotApplicable(
          `This check may have ${mostOut} workers out at once. Set maxWorkersOut to ${mostOut} if the cluster can spare them.`,
        );
      // A config that changes under the canary is not confined to it by any claim.
      claim(named || rollouts > 1 || nodes > 1 ? wholeCluster : newPool(cluster.identity));
      const allNodes = await nodesWithoutOthersWork(cluster);
      const members = ({ metadata }: MachineConfigPool): Node[] => membersOf(metadata.name, pools, allNodes);
      const rolled = named ? [base, ...heirsOf(named, pools)] : [base];
      const advice = canaryOnly ? '' : 'Name a pool to roll with --pool, such as --pool master.';
      if (named && members(base).length === 0) throw new NotApplicable(`Pool ${named} has no nodes. ${advice}`);
      if (!named) await requireNotLayered(cluster, base.metadata.name, members(base), advice);
      const policy = await policyAgainstReboot(cluster);
      if (policy) throw new NotApplicable(policy);
      premise('a new kubelet.conf reboots the node', () => policyAgainstReboot(cluster));
      const name = named ?? newPoolName(cluster);
      await requireWritesAdmitted(cluster, named ? base : name);
      const affected = named ? rolled.flatMap(members) : await nodesToDisturb(cluster, nodes, { advice, explains });

      const configs = await cluster.list(kubeletConfigs);
      const owner = configInForce(base, configs, cluster.identity);
      await requireRoomFor(requirements, cluster, affected, owner);
      if (requirements.readsLogs) requireLogEndpoint(owner);
      if (named) requireOwnMachineConfig(named, configs, cluster);
      for (const pool of rolled) requireAtRest(pool, members(pool));
      if (named) await requireDrainable(cluster, affected);

      const names = listSome(affected.map(({ metadata }) => metadata.name));
      // Since 4.7 a move between pools with the same files takes no reboot.
      const times = rollouts === 0 && !isOlderThan(cluster.identity, '4.7') ? 0 : Math.max(rollouts, 1) + 1;
      const atOnce = named ? Math.min(maxUnavailableOf(base, members(base)), affected.length) : mostOut;
      const reboots = `drains and reboots ${names} ${times === 2 ? 'twice' : `${times} times`}`;
      costs({
        reboots: times * affected.length,
        ...(atOnce > 1 && { rebootsAtOnce: atOnce }),
        disturbs: [times > 0 ? reboots : `moves ${names} between pools`],
      });
      const terms = { isNew: !named, owner, advice, maxUnavailable, verifiesReturn };
      const declared = typeof kubeletSettings === 'function' ? kubeletSettings(affected) : kubeletSettings;
      const pool = new RollingPool(cluster, name, terms, affected, declared);
      const offer = declared && canaryOffer({ nodes: names, settings: declared, clashesWith });
      const sharing = mayShare && !named && offer ? await shares?.(offer) : undefined;
      if (!sharing) return pool;
      const shared = await sharing.once('pool', () => Promise.resolve(pool));
      return new SharedPool(cluster, terms, declared, shared, sharing);
    },
  };
}

async function meetOperator(cluster: Cluster, morePermissions: Permission[] = []): Promise<MachineConfigPool[]> {
  if (cluster.identity.topology === 'hosted' || !(await cluster.serves(machineConfigPools))) {
    throw new NotApplicable('This cluster has no MachineConfigPools: it is hosted, or older than OpenShift 4.');
  }
  await cluster.requirePermissions(
    toCreate(machineConfigPools),
    toPatch(machineConfigPools),
    toCreate(kubeletConfigs),
    toDo(['get', 'list', 'watch'], machineConfigs),
    morePermissions,
  );
  cluster.reliesOn(controllerPods);
  await requireNoUpgrade(cluster);
  await requireHealthyOperator(cluster, 'machine-config');
  return cluster.list(machineConfigPools);
}

function poolNamed(name: string, pools: MachineConfigPool[]): MachineConfigPool {
  const pool = pools.find(({ metadata }) => metadata.name === name);
  if (!pool)
    throw new Inconclusive(
      `There is no pool ${name}.${didYouMean(
        name,
        pools.map(({ metadata }) => metadata.name),
      )}`,
    );
  return pool;
}

async function requireRoomFor(
  { cpus = 1, clashesWith = [] }: PoolRequirements,
  cluster: Cluster,
  nodes: Node[],
  owner?: KubeletConfig,
): Promise<void> {
  const partitioning = (await cluster.find(infrastructures, { name: 'cluster' }).catch(ignoring(404)))?.status
    ?.cpuPartitioning;
  if (partitioning && partitioning !== 'None')
    throw new NotApplicable(`CPU partitioning (${partitioning}) decides this cluster's reservations.`);

  const profiles = (await cluster.list(performanceProfiles).catch(ignoring(404))) ?? [];
  const profile =
    profiles.find(({ spec }) =>
      nodes.some(({ metadata }) => selects({ matchLabels: spec.nodeSelector }, metadata.labels)),
    )?.metadata ?? owner?.metadata.ownerReferences?.find(({ kind }) => kind === performanceProfiles.kind);
  if (profile) throw new NotApplicable(`PerformanceProfile ${profile.name} decides these nodes' reservations.`);

  const clash = clashesWith.find((field) => owner?.spec.kubeletConfig?.[field]);
  if (clash)
    throw new NotApplicable(
      `KubeletConfig ${owner?.metadata.name} sets ${clash}, beside which this check's settings would stop the kubelet.`,
    );
  const small = nodes.find((node) => cpuCount(node) < cpus);
  if (small)
    throw new NotApplicable(
      `This check needs ${cpus} CPUs on each node, and ${small.metadata.name} has ${cpuCount(small)}.`,
    );
}

function requireOwnMachineConfig(pool: string, configs: KubeletConfig[], { identity }: Cluster): void {
  const theirs = configs.filter((config) => machineConfigsOf(config).some((name) => name.startsWith(`99-${pool}-`)));
  const endangered = ({ metadata }: KubeletConfig, harm: string): NotApplicable =>
    new NotApplicable(
      `Pool ${pool} has the KubeletConfig ${metadata.name}, and ${harm}. Leave out --pool to use a canary node.`,
    );
  if (theirs[0] && isOlderThan(identity, '4.7'))
    throw endangered(theirs[0], 'before 4.7 deleting ours would delete its settings too');
  // BZ-2041814: beside a second config, a restarted controller gives one without a suffix the next number, for good.
  const unnumbered = theirs.find(({ metadata }) => metadata.annotations?.[`${group}/mc-name-suffix`] === undefined);
  if (unnumbered && isOlderThan(identity, '4.12'))
    throw endangered(unnumbered, 'before 4.12 the operator may renumber it to beat ours');
}

function requireAtRest(pool: MachineConfigPool, members: Node[]): void {
  const obstacle = degradationOf(pool) ?? pauseOf(pool) ?? rolloutOf(pool, members) ?? stallOf(pool, members);
  if (obstacle) throw new Inconclusive(obstacle);
}

async function requireDrainable(cluster: Cluster, nodes: Node[]): Promise<void> {
  // The operator uncordons whatever it has updated, which would undo someone's cordon.
  const out = nodes.filter(unavailability);
  if (out.length > 0) throw new Inconclusive(`The whole pool cannot be rolled while ${describeUnavailable(out)}.`);
  // A single node is rebooted without a drain.
  if (cluster.identity.topology === 'single-node') return;
  const blocked = (await blockedEvictions(cluster)).find(
    ({ node, lasting }) => lasting && nodes.some(({ metadata }) => metadata.name === node),
  );
  if (blocked) throw new Inconclusive(`${blocked.node} cannot be drained. ${blocked.sentence}`);
}
