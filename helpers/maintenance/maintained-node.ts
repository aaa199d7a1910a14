import {
  done,
  Inconclusive,
  nodes,
  pending,
  pods,
  waitFor,
  type Cluster,
  type Look,
  type Node,
  type Taint,
  type WaitTerms,
} from 'reverify';
import { ourManager } from 'reverify/domain';
import { hasTaint, unschedulableTaint } from 'reverify/node';
import { managersAt } from './field-managers.ts';
import { privateTaint, type Generation } from './kinds.ts';
import { NodeHistory } from './node-history.ts';
import { operatorPods } from './operator.ts';
import { TimedMaintenance } from './timed-maintenance.ts';

/** The node that a check puts into maintenance. */
export class MaintainedNode {
  /** The operator's own taint, whose key depends on its API group. */
  readonly drainTaint: Taint;
  private followed?: Promise<NodeHistory>;
  private maintenance?: TimedMaintenance;

  constructor(
    private readonly cluster: Cluster,
    private readonly generation: Generation,
    readonly name: string,
  ) {
    this.drainTaint = { key: generation.drainTaint, effect: 'NoSchedule' };
  }

  /** Returns once the operator has taken the maintenance up. */
  async startMaintenance(): Promise<TimedMaintenance> {
    const { cluster, generation, name } = this;
    const history = await this.history();
    const node = await cluster.get(nodes, this);
    await history.catchUpWith(node);
    // The node is spared a drain that could tell nothing.
    const interference = await history.interference();
    if (interference) throw new Inconclusive(`Node ${name} was changed before its maintenance. ${interference}`);
    if (node.spec?.unschedulable) {
      const [manager] = await managersAt(cluster, nodes, node.metadata, ['spec', 'unschedulable']);
      const who = manager ? `Someone else (field manager ${manager})` : 'Someone else';
      if (manager !== ourManager)
        throw new Inconclusive(`${who} has cordoned node ${name}, which a maintenance would undo.`);
    }
    this.maintenance = new TimedMaintenance({
      cluster,
      generation,
      node: name,
      history,
      operator: await operatorPods(cluster, generation),
      pods: await cluster.view(pods, { fields: `spec.nodeName=${name}` }),
      maintenances: await cluster.view(generation.kind),
    });
    await this.maintenance.begin();
    return this.maintenance;
  }

  /** Adds a taint that means nothing to anyone else, and keeps no pod out. That only the operator touches it is a premise. */
  async addPrivateTaint(): Promise<Taint> {
    const history = await this.history();
    const taint = privateTaint(this.cluster.runId);
    await history.sentOurTaint(await this.cluster.change.add(nodes, { name: this.name }, ['spec', 'taints'], taint));
    return taint;
  }

  /** As they are now, without the times at which they were added. */
  async taints(): Promise<Taint[]> {
    const history = await this.history();
    const node = await this.cluster.get(nodes, this);
    await history.catchUpWith(node);
    return (node.spec?.taints ?? []).map(({ key, value, effect }) => ({ key, ...(value && { value }), effect }));
  }

  /** The operator taints first and cordons second. The unschedulable taint flickers, so the field is what counts. */
  cordoned(): Promise<void> {
    return this.waitTo('get cordoned', 'cluster', (node) =>
      node.spec?.unschedulable ? done() : pending('it is schedulable'),
    );
  }

  schedulable(): Promise<void> {
    // The last taint is the control plane's to take off.
    let isOperatorDone = false;
    return this.waitTo(
      'become schedulable again',
      () => (isOperatorDone ? 'cluster' : 'product'),
      (node) => {
        isOperatorDone = !node.spec?.unschedulable && !hasTaint(node, this.drainTaint.key);
        if (node.spec?.unschedulable) return pending('it is cordoned');
        const taint = [this.drainTaint.key, unschedulableTaint].find((key) => hasTaint(node, key));
        return taint ? pending(`it has the taint ${taint}`) : done();
      },
    );
  }

  private history(): Promise<NodeHistory> {
    return (this.followed ??= NodeHistory.start(this.cluster, this.name, this.drainTaint.key));
  }

  private async waitTo(to: string, blame: WaitTerms['blame'], look: (node: Node) => Look<void>): Promise<void> {
    const history = await this.history();
    await history.catchUpWith(await this.cluster.get(nodes, this));
    const until = (): Look<void> => {
      const node = history.view.get(this.name);
      if (!node) throw new Inconclusive(`Node ${this.name} was deleted by someone else.`);
      return look(node);
    };
    const wait = { who: `node ${this.name}`, to, deadline: 'controller' as const, blame, over: [history.view], until };
    await (this.maintenance?.during(wait) ?? waitFor(wait));
  }
}
