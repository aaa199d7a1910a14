import { cordon, drain } from '../../api/drain.ts';
import { nodes } from '../../api/kinds.ts';
import { WorkQueue } from '../../api/work-queue.ts';
import type { Context } from '../../extension.ts';
import { notesOf, notesPatch } from './kinds.ts';

/** The real controller tries for 90 s, and cordons only when an attempt begins. */
const attemptMs = 2000;

/** Drains and uncordons nodes at their daemons' request. In 4.3 the daemon does that itself. */
export async function startDrainController({ api, faults, log }: Context): Promise<void> {
  const view = await api.watch(nodes);
  const begun = new Set<string>();
  const queue: WorkQueue = new WorkQueue(log, async (name) => {
    const node = view.get(name);
    const { desiredDrain, lastAppliedDrain } = notesOf(node);
    if (!node || !desiredDrain || desiredDrain === lastAppliedDrain) return;
    const draining = desiredDrain.startsWith('drain-');
    const mindsCordon = !faults.has('OCPBUGS-60537');
    if (!draining || !begun.has(name) || (mindsCordon && !node.spec.unschedulable)) {
      log(`node ${name}: ${draining ? 'cordoning' : 'uncordoning'}`);
      await cordon(api, name, draining);
    }
    if (draining) {
      begun.add(name);
      const stayed = await drain(api, name, { log, timeoutMs: attemptMs });
      if (stayed.length > 0 || (mindsCordon && !(await api.get(nodes, name))?.spec.unschedulable))
        return queue.add(name);
    }
    begun.delete(name);
    await api.patch(node, notesPatch({ lastAppliedDrain: desiredDrain }));
  });
  view.onChange(({ metadata }) => queue.add(metadata.name));
}
