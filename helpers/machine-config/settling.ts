import { z } from 'zod';
import { defineSettle } from '../cluster/change/settle.ts';
import { nodes } from '../cluster/kinds.ts';
import { kubeletConfigs, machineConfigPools } from './kinds.ts';
import { heirsOf, managingPool } from './membership.ts';
import { waitForRollout } from './rollout.ts';

/** After a node's canary label is removed: the node is on the config of whichever pool has it now. */
export const nodeBackInItsPool = defineSettle(
  'node-back-in-its-pool',
  { node: z.string() },
  async (cluster, { node: name }) => {
    const node = await cluster.find(nodes, { name });
    const pool = node && managingPool(node, await cluster.list(machineConfigPools));
    if (pool)
      await waitForRollout(cluster, {
        pool,
        to: `take ${name} back`,
        joining: [name],
        joiningOnly: true,
        rollback: true,
      });
  },
);

/** After a KubeletConfig is deleted: the pool and its heirs are rolled back. The operator does not wait for that. */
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
