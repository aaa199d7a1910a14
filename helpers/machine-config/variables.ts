// What Markdown specs can use of this domain: a new pool and its one worker, or the pool that the user names.
import { given, type Need, type NeedContext } from 'reverify';
import type { Domain } from 'reverify/domain';
import { poolToReconfigure } from './needs.ts';

interface Canary {
  pool: string;
  node: string;
}

const need = poolToReconfigure({ readsLogs: true });
/** The variables of one check are met with the same context. */
const canaries = new WeakMap<NeedContext, () => Promise<Canary>>();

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
          // The node joins at once, so that a command that looks at the pool never finds it empty.
          await (made ??= given('Make a pool of one worker', () => pool.takeInNodes()));
          return { pool: pool.name, node };
        };
        canaries.set(context, once);
      }
      return async () => (await once())[part];
    },
  };
}

export const variables: Domain['variables'] = { CANARY_POOL: canary('pool'), CANARY_NODE: canary('node') };
