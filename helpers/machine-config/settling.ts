import { z } from 'zod';
import { defineSettle, nodes } from 'reverify';
import { machineConfigPools } from 'reverify/node';
import { removeGeneratedConfigs } from './generated-configs.ts';
import { kubeletConfigs } from './kinds.ts';
import { heirsOf, managingPool } from './membership.ts';
import { isBack } from './pool-state.ts';
import { allowForOperator, baselineSchema, unknownBaseline, waitForRest } from './rest.ts';
import { ownConfigsRendered } from './rendering.ts';
import { waitForRollout } from './rollout.ts';

/** After a node's labels are put back: the node is on the config of whichever pool has it now. */
export const nodeBackInItsPool = defineSettle(
  'node-back-in-its-pool',
  { node: z.string() },
  async (cluster, { node: name }, { undone }) => {
    if (!undone) await ownConfigsRendered(cluster);
    const node = await cluster.find(nodes, { name });
    if (!node) return;
    const pools = await cluster.list(machineConfigPools);
    const home = pools.find(({ metadata }) => metadata.name === managingPool(node, pools));
    if (!home) return;
    // A node that has not moved may be about to.
    if (isBack(node, home)) await allowForOperator(cluster);
    await waitForRollout(cluster, {
      pool: home.metadata.name,
      to: undone ? `take ${name} back` : `take ${name} in`,
      joining: [name],
      joiningOnly: true,
      rollback: true,
    });
  },
  { afterWrite: true },
);

/** After a write that reached these pools is undone. See `waitForRest`. */
export const poolsAtRest = defineSettle(
  'pools-at-rest',
  { before: z.record(z.string(), baselineSchema), showsInSources: z.boolean() },
  (cluster, { before, showsInSources }, { undone }) => waitForRest(cluster, before, { showsInSources, undone }),
  { afterWrite: true },
);

/** For a write of which it cannot be said beforehand which pools it reaches. */
export const allPoolsAtRest = defineSettle(
  'all-pools-at-rest',
  {},
  async (cluster, _args, { undone }) => {
    const pools = await cluster.list(machineConfigPools);
    await waitForRest(cluster, Object.fromEntries(pools.map(({ metadata }) => [metadata.name, unknownBaseline])), {
      showsInSources: true,
      undone,
    });
  },
  { afterWrite: true },
);

/** After a pool is deleted. `kept` were there before it. Unless `required`, a lack of permission only warns. */
export const generatedConfigsRemoved = defineSettle(
  'generated-configs-removed',
  { pool: z.string(), kept: z.array(z.string()), required: z.boolean() },
  removeGeneratedConfigs,
);

/** Stored ledgers name it. After a KubeletConfig is deleted: the pool and its heirs are rolled back. */
export const poolRolledBack = defineSettle(
  'pool-rolled-back',
  { pool: z.string(), sourcesBefore: z.array(z.string()) },
  async (cluster, { pool, sourcesBefore }) => {
    // The step is written before the operator has named our MachineConfig: it is the new one that nobody claims.
    const claimed = (await cluster.list(kubeletConfigs)).flatMap(({ metadata }) => metadata.finalizers ?? []);
    const isOurs = (source: string): boolean =>
      source.startsWith(`99-${pool}-`) &&
      /-kubelet(-\d+)?$/.test(source) &&
      ![...sourcesBefore, ...claimed].includes(source);
    const heirs = heirsOf(pool, await cluster.list(machineConfigPools)).map(({ metadata }) => metadata.name);
    for (const name of [pool, ...heirs]) {
      await waitForRollout(cluster, {
        pool: name,
        to: 'finish rolling back',
        isTarget: (sources) => !sources.some(isOurs),
        rollback: true,
      });
    }
  },
);
