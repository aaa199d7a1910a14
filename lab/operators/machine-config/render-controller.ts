import { selects } from '../../api/selectors.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { kubeletConfigs, machineConfigs, pools, type KubeletConfig } from './kinds.ts';
import { render, sourcesOf } from './render.ts';

/** The real controller waits 5 s. With the node controller's wait, this is why Updated=True goes stale. */
const renderDelayMs = 500;

function isAccepted({ metadata, status }: KubeletConfig): boolean {
  return status?.observedGeneration === metadata.generation && status?.conditions?.at(-1)?.type === 'Success';
}

export async function startRenderController(context: Context): Promise<void> {
  const { api, era, log } = context;
  const [poolView, configView, kubeletView] = await Promise.all([
    api.watch(pools),
    api.watch(machineConfigs),
    api.watch(kubeletConfigs),
  ]);
  const queue = new WorkQueue(log, async (name) => {
    const pool = poolView.get(name);
    if (!pool || pool.metadata.deletionTimestamp || sourcesOf(pool, configView.all()).length === 0) return;
    const blocker = kubeletView
      .all()
      .find((config) => selects(config.spec?.machineConfigPoolSelector, pool.metadata.labels) && !isAccepted(config));
    if (blocker && era === 'current') {
      return log(`Not rendering pool ${name}: status for KubeletConfig ${blocker.metadata.name} is not Success`);
    }
    await render(context, pool);
  });
  const renderAll = (): void => poolView.all().forEach(({ metadata }) => queue.add(metadata.name, renderDelayMs));
  poolView.onChange(({ metadata }) => queue.add(metadata.name, renderDelayMs));
  configView.onChange(renderAll);
  kubeletView.onChange(renderAll);
}
