// What a run that has lost its ledger leaves without its label.
import { nodes, type Cluster, type Kind, type KubeObject } from 'reverify';
import { runLabel, subjectOf, type NewUndoStep, type Trace } from 'reverify/domain';
import { machineConfigPools } from 'reverify/node';
import { poolGeneratedFor } from './generated-configs.ts';
import { machineConfigs, roleLabel } from './kinds.ts';
import { nodeRolePrefix, runOfPoolName, selectorLabel } from './marks.ts';
import { generatedConfigsRemoved, nodeBackInItsPool } from './settling.ts';

function unlabelling(kind: Kind, { metadata }: KubeObject, key: string): NewUndoStep {
  return {
    action: 'edit',
    subject: subjectOf(kind, metadata),
    uid: metadata.uid ?? '',
    edits: [{ path: ['metadata', 'labels', key], before: null, written: metadata.labels?.[key] ?? '' }],
  };
}

export const traces: ((cluster: Cluster) => Promise<Trace[]>)[] = [
  // A canary leaves before its pool goes, since the node needs the pool's rendered config to get away from it.
  async (cluster) =>
    (await cluster.list(nodes)).flatMap((node) =>
      Object.keys(node.metadata.labels ?? {}).flatMap((key): Trace[] => {
        const runId = key.startsWith(nodeRolePrefix) && runOfPoolName(key.slice(nodeRolePrefix.length));
        const settle = nodeBackInItsPool({ node: node.metadata.name });
        return runId ? [{ runId, step: { ...unlabelling(nodes, node, key), settle }, undone: 'first' }] : [];
      }),
    ),
  async (cluster) =>
    (await cluster.list(machineConfigPools, { labels: selectorLabel })).flatMap((pool): Trace[] => {
      const { [selectorLabel]: runId, [runLabel]: maker } = pool.metadata.labels ?? {};
      return runId && !maker
        ? [{ runId, step: unlabelling(machineConfigPools, pool, selectorLabel), undone: 'last' }]
        : [];
    }),
  async (cluster) => {
    const pools = (await cluster.list(machineConfigPools)).map(({ metadata }) => metadata.name);
    // The others are rendered configs and the templates of the built-in pools, which are large.
    const configs = await cluster.list(machineConfigs, { labels: `${roleLabel},${roleLabel} notin (master,worker)` });
    return configs.flatMap((config): Trace[] => {
      const pool = poolGeneratedFor(config) ?? '';
      const runId = runOfPoolName(pool);
      if (!runId || pools.includes(pool)) return [];
      // It lacks the run's label, so it is the wait that deletes it, after a look at what it is.
      const settle = generatedConfigsRemoved({ pool, kept: [], required: true });
      return [
        {
          runId,
          step: { action: 'delete', subject: subjectOf(machineConfigs, config.metadata), settle },
          undone: 'last',
        },
      ];
    });
  },
];
