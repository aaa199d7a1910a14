import { done, nodes, now, pending, premise, waitFor, type Change, type Cluster, type Node, type View } from 'reverify';
import { ourManager, type Metadata } from 'reverify/domain';
import { hasTaint, spellTaint } from 'reverify/node';
import { managersAt } from './field-managers.ts';
import { privateTaint } from './kinds.ts';

/** A write to the node that a healthy operator would not have made: the bug's, or someone else's. */
interface OddWrite {
  /** Follows "Someone else". */
  did: string;
  field: 'taints' | 'unschedulable';
  version: Metadata;
  /** It also took the drain taint off when that was due, as the operator does. */
  endsMaintenance?: boolean;
  /** Several writes were seen as one. */
  late: boolean;
}

/** What most operators' programs are called, so it does not tell which one wrote. */
const commonManager = 'manager';

/** Follows a node's taints and cordon write by write, to tell the operator's doing from other people's. */
export class NodeHistory {
  /** The field managers under which the operator writes, where the server keeps them. */
  operator: string[] = [];
  /** Of this run's maintenance. `over` is once its drain taint has been seen to go. */
  stage: 'none' | 'on' | 'ending' | 'over' = 'none';
  private readonly oddWrites: OddWrite[] = [];
  private readonly versionsSeen = new Set<string | undefined>();
  private readonly ourTaint: string;
  private ourTaintIs: 'unsent' | 'sent' | 'seen' = 'unsent';
  private last?: Node;

  private constructor(
    private readonly cluster: Cluster,
    readonly view: View<Node>,
    private readonly name: string,
    private readonly drainTaint: string,
  ) {
    this.ourTaint = spellTaint(privateTaint(cluster.runId));
    this.last = view.get(name);
    this.versionsSeen.add(this.last?.metadata.resourceVersion);
    view.onChange((change) => this.record(change));
  }

  static async start(cluster: Cluster, name: string, drainTaint: string): Promise<NodeHistory> {
    const history = new NodeHistory(cluster, await cluster.view(nodes, { name }), name, drainTaint);
    premise(`only the operator changes the taints and the cordon of node ${name}`, () => history.interference());
    return history;
  }

  async sentOurTaint(result: Node): Promise<void> {
    await this.catchUpWith(result);
    if (this.ourTaintIs === 'unsent') this.ourTaintIs = 'sent';
  }

  /** Returns once all that led to this version is recorded. Listing sooner would blur the writes into one. */
  catchUpWith({ metadata }: Node): Promise<void> {
    const readAtMs = now();
    return waitFor({
      who: `the watch on node ${this.name}`,
      to: 'catch up',
      deadline: '10s',
      blame: 'cluster',
      over: [this.view],
      until: () =>
        this.versionsSeen.has(metadata.resourceVersion) || this.view.listedAtMs > readAtMs
          ? done()
          : pending('it is behind'),
    });
  }

  /** A sentence on the first write that was someone else's, or that may have been. */
  async interference(): Promise<string | undefined> {
    if (this.ourTaintIs === 'sent')
      return `An admission webhook, or someone else, took the taint ${this.ourTaint} off as soon as it was added.`;
    for (const { did, field, version, endsMaintenance, late } of this.oddWrites) {
      if (late) return `While the watch was away, the operator or someone else ${did}.`;
      const [writer] = await managersAt(this.cluster, nodes, version, ['spec', field]);
      const isOperator =
        writer && this.operator.length > 0
          ? this.operator.includes(writer) && (endsMaintenance || writer !== commonManager)
          : endsMaintenance;
      if (!isOperator && writer !== ourManager)
        return `Someone else${writer ? ` (field manager ${writer})` : ''} ${did}.`;
    }
    return undefined;
  }

  private record({ object: after, deleted, late }: Change<Node>): void {
    const before = this.last;
    this.last = after;
    this.versionsSeen.add(after.metadata.resourceVersion);
    if (deleted || !before) return;
    const odd = (did: string, more: Partial<OddWrite> = {}): void =>
      void this.oddWrites.push({ did, field: 'taints', version: after.metadata, late, ...more });
    const [wasDraining, isDraining] = [hasTaint(before, this.drainTaint), hasTaint(after, this.drainTaint)];
    const [drainCame, drainWent] = [isDraining && !wasDraining, wasDraining && !isDraining];
    const hasOurs = ({ spec }: Node): boolean => spec?.taints?.map(spellTaint).includes(this.ourTaint) ?? false;

    if (hasOurs(after)) this.ourTaintIs = 'seen';
    // Nobody but the operator adds the drain taint, so what goes in that write is the operator's doing.
    if (hasOurs(before) && !hasOurs(after) && (late || !drainCame)) {
      const how = late
        ? ''
        : drainWent
          ? ', together with the drain taint'
          : ', in a write that left the drain taint as it was';
      odd(`took the taint ${this.ourTaint} off${how}`, { endsMaintenance: drainWent && this.stage !== 'on' });
    }
    if (drainWent && this.stage === 'on') odd(`took the taint ${this.drainTaint} off during the maintenance`);
    if (drainCame && this.stage === 'over') odd(`put the taint ${this.drainTaint} back after the maintenance`);
    if (drainWent && this.stage === 'ending') this.stage = 'over';
    // The operator taints first and cordons second.
    if (after.spec?.unschedulable && !before.spec?.unschedulable && !isDraining)
      odd('cordoned the node', { field: 'unschedulable' });
  }
}
