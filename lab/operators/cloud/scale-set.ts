import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../extension.ts';

/** A call to Azure takes its time, which leaves the Service without an address for a moment. */
const operationMs = 500;

/** The workers' scale set. Its model has a change pending, such as a new image, that no instance has yet. */
export class ScaleSet {
  private readonly upgraded = new Set<string>();

  constructor(private readonly context: Context) {}

  /** Adds the instances to a backend pool, or takes them out. */
  async syncBackendPool(): Promise<void> {
    const { faults, fleet, log } = this.context;
    await sleep(operationMs);
    if (!faults.has('BZ-1703512')) return log('Updated the network profile of each instance');

    // UpdateInstances applies the whole of the latest model, and that restarts every instance that lacks it.
    const outdated = fleet.all().filter(({ spec }) => spec.role === 'worker' && !this.upgraded.has(spec.name));
    log(`UpdateInstances: bringing ${outdated.length} instances to the latest model`);
    for (const { spec } of outdated) this.upgraded.add(spec.name);
    await Promise.all(outdated.map((machine) => machine.reboot()));
  }
}
