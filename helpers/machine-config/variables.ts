// What Markdown specs can use of this domain: a new pool, and the one worker that is in it.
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

const need = poolToReconfigure({ canaryOnly: true, readsLogs: true });
/** The variables of one check are met with the same context. */
const canaries = new WeakMap<NeedContext, () => Promise<Canary>>();

/** The node joins at once, so that a command that looks at the pool never finds it empty. */
async function make(cluster: Cluster, pool: RollingPool): Promise<Canary> {
  const name = pool.affectedNodes[0]?.metadata.name ?? '';
  const role = nodeRolePrefix + pool.name;
  await pool.sources();
  await cluster.change.label(nodes, { name }, role, '');
  fieldPremise(cluster, nodes, { name }, ['metadata', 'labels', role], '');
  await waitForRollout(cluster, { pool: pool.name, to: `take in ${name}`, joining: [name] });
  return { pool: pool.name, node: name };
}

function canary(part: keyof Canary): Need<() => Promise<string>> {
  return {
    outline: need.outline,
    async meet(context) {
      let once = canaries.get(context);
      if (!once) {
        const pool = await need.meet(context);
        let made: Promise<Canary> | undefined;
        once = () => (made ??= given('Make a pool of one worker', () => make(context.cluster, pool)));
        canaries.set(context, once);
      }
      return async () => (await once())[part];
    },
  };
}

export const variables: Domain['variables'] = { CANARY_POOL: canary('pool'), CANARY_NODE: canary('node') };
