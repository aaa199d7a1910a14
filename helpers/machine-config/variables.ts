// What Markdown specs can use of this domain: a new pool and its one worker, or the pool that the user names.
import { fieldPremise, given, nodes, type Cluster, type Need, type NeedContext } from 'reverify';
import type { Domain } from 'reverify/domain';
import { nodeRolePrefix } from './marks.ts';
import { poolToReconfigure } from './needs.ts';
import type { RollingPool } from './rolling-pool.ts';
import { waitForRollout } from './rollout.ts';

interface Canary {
  pool: string;
  node: string;
}

const need = poolToReconfigure({ readsLogs: true });
/** The variables of one check are met with the same context. */
const canaries = new WeakMap<NeedContext, () => Promise<Canary>>();

/** The node joins at once, so that a command that looks at the pool never finds it empty. */
async function make(cluster: Cluster, pool: RollingPool, name: string): Promise<void> {
  const role = nodeRolePrefix + pool.name;
  await pool.sources();
  await cluster.change.label(nodes, { name }, role, '');
  fieldPremise(cluster, nodes, { name }, ['metadata', 'labels', role], '');
  await waitForRollout(cluster, { pool: pool.name, to: `take in ${name}`, joining: [name] });
}

function canary(part: keyof Canary): Need<() => Promise<string>> {
  return {
    outline: need.outline,
    async meet(context) {
      let once = canaries.get(context);
      if (!once) {
        const pool = await need.meet(context);
        const node = pool.affectedNodes[0]?.metadata.name ?? '';
        let made = context.settings.pool ? Promise.resolve() : undefined;
        once = async () => {
          await (made ??= given('Make a pool of one worker', () => make(context.cluster, pool, node)));
          return { pool: pool.name, node };
        };
        canaries.set(context, once);
      }
      return async () => (await once())[part];
    },
  };
}

export const variables: Domain['variables'] = { CANARY_POOL: canary('pool'), CANARY_NODE: canary('node') };
