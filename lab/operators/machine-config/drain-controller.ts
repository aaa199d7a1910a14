import { cordon, drain } from '../../api/drain.ts';
import { nodes } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { notesOf, notesPatch } from './kinds.ts';

/** Drains and uncordons nodes at their daemons' request. In 4.3 the daemon does that itself. */
export async function startDrainController({ api, log }: Context): Promise<void> {
  const view = await api.watch(nodes);
  const queue = new WorkQueue(log, async (name) => {
    const node = view.get(name);
    const { desiredDrain, lastAppliedDrain } = notesOf(node);
    if (!node || !desiredDrain || desiredDrain === lastAppliedDrain) return;
    const draining = desiredDrain.startsWith('drain-');
    log(`node ${name}: ${draining ? 'cordoning' : 'uncordoning'}`);
    await cordon(api, name, draining);
    if (draining) await drain(api, name, { log });
    await api.patch(node, notesPatch({ lastAppliedDrain: desiredDrain }));
  });
  view.onChange(({ metadata }) => queue.add(metadata.name));
}
