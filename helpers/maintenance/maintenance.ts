import {
  done,
  fieldPremise,
  Inconclusive,
  pending,
  premise,
  waitFor,
  type Change,
  type Cluster,
  type Look,
  type Pod,
  type Premise,
  type View,
  type Wait,
} from 'reverify';
import { complaintsAbout, listSome } from 'reverify/domain';
import { blockedEvictions, isDrained } from 'reverify/node';
import { managersAt } from './field-managers.ts';
import { maintenanceDraft, type Generation, type MaintenanceStatus, type NodeMaintenance } from './kinds.ts';
import type { NodeHistory } from './node-history.ts';
import { describeRival } from './operator.ts';

/** The cluster as it is just before a maintenance. */
export interface Surroundings {
  cluster: Cluster;
  generation: Generation;
  node: string;
  history: NodeHistory;
  maintenances: View<NodeMaintenance>;
  /** Those on the node. */
  pods: View<Pod>;
  operator: Pod[];
}

/** One NodeMaintenance of this run. */
export class Maintenance {
  readonly name: string;
  protected readonly who: string;
  protected readonly relistEveryMs: number = 5000;
  private latest?: NodeMaintenance;
  private asCreated?: Premise;
  private isEnded = false;
  /** The first thing that happened to the maintenance which explains a wrong state of its node. */
  private mishap?: string;

  constructor(protected readonly around: Surroundings) {
    this.name = around.cluster.uniqueName('reverify-maintenance');
    this.who = `NodeMaintenance ${this.name}`;
    around.maintenances.onChange((change) => this.follow(change));
  }

  /** For the node's `startMaintenance`: creates the object, and returns once the operator has taken it up. */
  async begin(): Promise<void> {
    const {
      cluster,
      generation: { kind },
      node,
      history,
      maintenances,
      operator,
    } = this.around;
    this.requireAlone();
    history.stage = 'on';
    await cluster.change.create(kind, maintenanceDraft(this.name, node));
    this.asCreated = fieldPremise(cluster, kind, { name: this.name }, ['spec', 'nodeName'], node);
    premise(`${this.who} runs its course alone`, () => this.mishap);
    const { metadata } = await waitFor({
      who: 'the Node Maintenance Operator',
      to: `take up ${this.who}`,
      deadline: 'controller',
      blame: 'cluster',
      over: [maintenances],
      relistEveryMs: this.relistEveryMs,
      until: () => {
        this.requireAlone();
        return this.status().phase && this.latest ? done(this.latest) : pending('it has no status');
      },
      explain: () =>
        operator.length > 0 ? this.complaints() : ['No pod of the operator was found. Is only its CRD installed?'],
    });
    history.operator = await managersAt(cluster, kind, metadata, ['status']);
  }

  /** A wait for something that the maintenance brings about. It ends as soon as that cannot go on, and quotes its status. */
  during<T>(wait: Wait<T>): Promise<T> {
    return waitFor({
      ...wait,
      over: [...wait.over, this.around.maintenances],
      until: () => {
        if (!this.isEnded) this.status();
        return wait.until();
      },
      explain: async () => [...((await wait.explain?.()) ?? []), ...this.complaints()],
    });
  }

  /** Waits for the node to be empty and for the operator to say so. */
  async succeeded(): Promise<void> {
    const { cluster, node, history, pods } = this.around;
    const staying = (): string[] => pods.items.filter(isDrained).map(({ metadata }) => metadata.name);
    const unlessSucceeded = (isEmptyEnough: boolean): Look<void> => {
      const { phase } = this.status();
      if (phase === 'Succeeded') return done();
      if (!history.view.get(node)) throw new Inconclusive(`Node ${node} was deleted by someone else.`);
      if (staying().length > 0) return pending(`${listSome(staying())} not gone`);
      return isEmptyEnough ? done() : pending(`the pods have left, and the phase is ${phase}`);
    };
    const terms = {
      who: this.who,
      deadline: 'maintenanceDrain' as const,
      // Other people's pods may be slow to leave, or arrive late, which is not the operator's fault.
      blame: () => (staying().length > 0 ? 'cluster' : 'product'),
      over: [pods, history.view],
      explain: async () =>
        (await blockedEvictions(cluster)).filter((held) => held.node === node).map(({ sentence }) => sentence),
    } satisfies Partial<Wait<void>>;
    await this.during({ ...terms, to: `drain ${node}`, until: () => unlessSucceeded(true) });
    await this.during({ ...terms, to: 'report Succeeded', until: () => unlessSucceeded(false) });
  }

  /** Deletes the object and sees it go. Mid-drain, the operator first finishes its pass. */
  async end(): Promise<void> {
    const { cluster, generation, history, maintenances } = this.around;
    this.isEnded = true;
    this.asCreated?.release();
    if (history.stage === 'on') history.stage = 'ending';
    await cluster.change.delete(generation.kind, { name: this.name });
    await this.during({
      who: this.who,
      to: 'go away',
      deadline: 'deletion',
      blame: 'cluster',
      over: [],
      relistEveryMs: this.relistEveryMs,
      until: () => (maintenances.get(this.name) ? pending("held by the operator's finalizer") : done()),
    });
  }

  /** The latest status. Throws once the maintenance can no longer succeed. */
  protected status(): MaintenanceStatus {
    const { latest } = this;
    if (latest && (latest.metadata.deletionTimestamp || !this.around.maintenances.get(this.name)))
      throw new Inconclusive(`${this.who} was deleted by someone else.`);
    if (latest?.status?.phase === 'Failed')
      throw new Inconclusive(`${this.who} has Failed: ${latest.status.lastError}`);
    return latest?.status ?? {};
  }

  protected complaints(): string[] {
    return this.latest ? complaintsAbout(this.latest).map(({ sentence }) => sentence) : [];
  }

  private requireAlone(): void {
    const rival = this.around.maintenances.items.find(({ metadata }) => metadata.name !== this.name);
    if (rival) throw new Inconclusive(describeRival(rival));
  }

  private follow({ object }: Change<NodeMaintenance>): void {
    const { metadata, spec, status } = object;
    if (metadata.name !== this.name) {
      if (spec.nodeName === this.around.node) this.mishap ??= describeRival(object);
      return;
    }
    if (status?.phase === 'Failed') this.mishap ??= `It has Failed: ${status.lastError}`;
    if (this.latest?.metadata.finalizers?.length && !metadata.finalizers?.length && !metadata.deletionTimestamp)
      this.mishap ??= 'Someone else took its finalizer off, without which the operator does not clean up the node.';
    this.latest = object;
  }
}
