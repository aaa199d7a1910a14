import type { Cluster } from '../cluster/cluster.ts';
import { nodes, type Taint } from '../cluster/kinds.ts';
import { done, pending } from '../cluster/observe/wait.ts';
import { expectThat } from '../scenario/expectations.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import { type Generation } from './kinds.ts';
import { Maintenance } from './maintenance.ts';
import { hasTaint, unschedulableTaint } from '../node/node-state.ts';

function spell({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ''}:${effect}`;
}

/** The node that a check puts into maintenance. */
export class MaintainedNode {
  /** The operator's own taint, whose key depends on its API group. */
  readonly drainTaint: Taint;

  constructor(
    private readonly cluster: Cluster,
    private readonly generation: Generation,
    readonly name: string,
  ) {
    this.drainTaint = { key: generation.drainTaint, effect: 'NoSchedule' };
  }

  /** Returns once the operator has taken the maintenance up. */
  startMaintenance(): Promise<Maintenance> {
    return Maintenance.start(this.cluster, this.generation, this.name);
  }

  /** Adds a taint that means nothing to anyone else, and keeps no pod out. */
  async addPrivateTaint(): Promise<Taint> {
    const taint = { key: 'reverify.io/private', value: this.cluster.runId, effect: 'PreferNoSchedule' };
    await this.cluster.change.add(nodes, { name: this.name }, ['spec', 'taints'], taint);
    return taint;
  }

  expectTaint(taint: Taint): Promise<void> {
    return this.compareTaints(taint, true);
  }

  expectNoTaint(taint: Taint): Promise<void> {
    return this.compareTaints(taint, false);
  }

  /** The operator taints first and cordons second. The unschedulable taint flickers, so the field is what counts. */
  cordoned(): Promise<void> {
    return this.cluster.waitForObject(nodes, this, {
      who: `node ${this.name}`,
      to: 'be cordoned',
      deadline: 'controller',
      blame: 'cluster',
      until: (node) => (node?.spec?.unschedulable ? done() : pending('it is schedulable')),
    });
  }

  schedulable(): Promise<void> {
    return this.cluster.waitForObject(nodes, this, {
      who: `node ${this.name}`,
      to: 'become schedulable again',
      deadline: 'controller',
      blame: 'product',
      until: (node) => {
        if (!node) throw new Inconclusive(`Node ${this.name} was deleted by someone else.`);
        if (node.spec?.unschedulable) return pending('it is cordoned');
        const taint = [this.drainTaint.key, unschedulableTaint].find((key) => hasTaint(node, key));
        return taint ? pending(`it has the taint ${taint}`) : done();
      },
    });
  }

  private async compareTaints(taint: Taint, present: boolean): Promise<void> {
    const taints = (await this.cluster.get(nodes, this)).spec?.taints?.map(spell) ?? [];
    expectThat(`taints of node ${this.name}`, {
      expected: `${present ? 'with' : 'without'} ${spell(taint)}`,
      actual: taints.join(', ') || 'none',
      holds: taints.includes(spell(taint)) === present,
    });
  }
}
