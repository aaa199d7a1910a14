import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring, pathOf, type Api } from './client.ts';
import { keyOf, nodes, pods, type Pod } from './kinds.ts';

interface DrainOptions {
  log: (line: string) => void;
  /** Without it, the drain goes on until the node is empty. */
  timeoutMs?: number;
  /** The pause after a refused eviction. */
  retryMs?: number;
}

export async function cordon(api: Api, name: string, unschedulable: boolean): Promise<void> {
  await api.patch({ ...nodes, metadata: { name } }, { spec: { unschedulable: unschedulable || null } });
}

/** What a drain has to remove: every pod but those of DaemonSets and the kubelet's own. */
export async function podsToEvict(api: Api, nodeName: string): Promise<Pod[]> {
  return (await api.list(pods, { fieldSelector: `spec.nodeName=${nodeName}` })).filter(
    ({ metadata }) =>
      !metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet') &&
      !metadata.annotations?.['kubernetes.io/config.mirror'],
  );
}

async function evict(api: Api, { metadata: { name, namespace } }: Pod): Promise<void> {
  // Every server since 1.5 takes this version here, also those that no longer serve it elsewhere.
  const eviction = { apiVersion: 'policy/v1beta1', kind: 'Eviction', metadata: { name, namespace } };
  await api.request('POST', pathOf(pods, namespace, name, 'eviction'), eviction).catch(ignoring(404));
}

/** Evicts a node's pods, respecting their budgets, and returns those still there at the time-out. Does not cordon. */
export async function drain(api: Api, nodeName: string, options: DrainOptions): Promise<Pod[]> {
  const { log, timeoutMs = Infinity, retryMs = 500 } = options;
  const deadline = Date.now() + timeoutMs;
  const view = await api.watch(pods);
  const leaving = await podsToEvict(api, nodeName);
  const stayed = await Promise.all(
    leaving.map(async (pod) => {
      const { name, namespace, uid } = pod.metadata;
      const present = async (): Promise<boolean> => (await api.get(pods, name, namespace))?.metadata.uid === uid;
      log(`evicting pod ${keyOf(pod)}`);
      for (let evicted = false; Date.now() < deadline;) {
        try {
          if (!evicted) await evict(api, pod);
          evicted = true;
        } catch (error) {
          const retry = `will retry after ${retryMs / 1000}s`;
          log(`error when evicting pods/"${name}" -n "${namespace}" (${retry}): ${(error as Error).message}`);
        }
        const pause = sleep(Math.min(retryMs, Math.max(0, deadline - Date.now())));
        let paused = false;
        const gone = view.until(() => paused || view.get(keyOf(pod))?.metadata.uid !== uid);
        await (evicted ? Promise.race([pause, gone]) : pause);
        paused = true;
        if (!(await present())) return [];
      }
      return [pod];
    }),
  );
  return stayed.flat();
}
