import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { places } from '../../scenario/scope.ts';
import { hasStatus, ignoring, type Api } from '../connection/api.ts';
import { configMaps, nameOf, pathOf, type ConfigMap, type Name } from '../kinds.ts';
import { decodeLedger, encodeLedger, type LedgerContent } from './ledger-format.ts';
import { requireRoom, room } from './ledger-room.ts';
import type { Fence, UndoStep } from './undo-step.ts';

export interface StoredLedger {
  content: LedgerContent;
  resourceVersion?: string;
}

export type StepsChange = (steps: UndoStep[]) => UndoStep[];

interface Update {
  change: StepsChange;
  roomBytes: number;
  resolve: () => void;
  reject: (error: unknown) => void;
}

export const clusterLedgerPlace: Name = { namespace: 'kube-system', name: 'reverify-ledger' };

/**
 * The ConfigMap that lists how to undo a run's changes, and that is also the lock on the cluster.
 * Every write to it is a compare-and-swap, so a holder that was replaced finds out before it changes anything.
 */
export class Ledger {
  /** Set once someone else has taken or removed the ledger. */
  lost?: Inconclusive;
  /** Set with `lost`, if whoever has the ledger now has this run's steps too. */
  takenOver = false;
  /** What the run has done that has no undo. Only a disposable cluster has any. */
  readonly permanentChanges: string[] = [];
  /** What the run has caused, and that no step can remove. */
  readonly leftBehind: string[] = [];
  private lastStepId = 0;
  private held?: StoredLedger;
  private readonly holderId = randomUUID();
  private queue: Promise<unknown> = Promise.resolve();
  private readonly waiting: Update[] = [];
  private heartbeat?: NodeJS.Timeout;

  constructor(
    private readonly api: Api,
    readonly place: Name,
    private readonly options: { runId: string; heartbeatMs: number; fence?: Fence; onLost?: (error: Error) => void },
  ) {}

  /** The value of the run label. After a takeover, that of the run that was taken over. */
  get runId(): string {
    return this.held?.content.runId ?? this.options.runId;
  }

  get isHeld(): boolean {
    return this.held !== undefined;
  }

  get fence(): Fence | undefined {
    return this.options.fence;
  }

  get steps(): UndoStep[] {
    return this.held?.content.steps ?? [];
  }

  get hub(): LedgerContent['hub'] {
    return this.held?.content.hub;
  }

  newStepId(): number {
    return ++this.lastStepId;
  }

  async read(): Promise<StoredLedger | undefined> {
    const stored = await this.api
      .json<ConfigMap>({ method: 'GET', path: pathOf(configMaps, this.place) })
      .catch(ignoring(404));
    return stored && { content: decodeLedger(stored, this.fence), resourceVersion: stored.metadata.resourceVersion };
  }

  /** Throws if another run holds the cluster or has left something in it. */
  async requireFree(): Promise<void> {
    const stored = await this.read();
    if (stored && !this.isOurs(stored)) throw this.refusal(stored.content);
  }

  acquire(): Promise<void> {
    // Without taking a turn, so that the updates that follow can share one.
    if (this.held) return Promise.resolve();
    return this.inTurn(async () => {
      if (this.held) return;
      const content: LedgerContent = {
        formatVersion: 1,
        runId: this.runId,
        holder: this.newHolder(),
        steps: [],
      };
      const path = pathOf(configMaps, { namespace: this.place.namespace });
      const created = await this.api
        .json<ConfigMap>({ method: 'POST', path, body: encodeLedger(content, this.place) })
        .catch(ignoring(409));
      const stored = created ? { content, resourceVersion: created.metadata.resourceVersion } : await this.read();
      if (!stored || !this.isOurs(stored)) throw this.refusal(stored?.content);
      this.hold(stored);
    });
  }

  /** Returns false if the ledger has changed since it was seen. */
  takeOver(seen: StoredLedger): Promise<boolean> {
    return this.inTurn(async () => {
      const stored = (await this.swap({ ...seen.content, holder: this.newHolder() }, seen)) ?? (await this.read());
      if (stored && this.isOurs(stored)) this.hold(stored);
      return this.held !== undefined;
    });
  }

  /** Stores the steps, or throws LedgerFull. Even with nothing to change, it proves that the ledger is still ours. */
  update(change: StepsChange = (steps) => steps): Promise<void> {
    return this.enqueue(change, room.beforeWrite);
  }

  /** For what is learnt from a write that has been made, and so can no longer be refused. It may use the reserve. */
  amend(change: StepsChange): Promise<void> {
    return this.enqueue(change, room.afterWrite);
  }

  /** Gives an empty ledger the steps that undo what a run without a ledger has left. */
  adopt(runId: string, steps: UndoStep[]): Promise<void> {
    return this.inTurn(() => this.store({ ...this.holding().content, runId, steps }));
  }

  pointToHub(hub: LedgerContent['hub']): Promise<void> {
    return this.inTurn(() => this.store({ ...this.holding().content, hub }));
  }

  /** Deletes the ledger if it is empty, and else leaves it for `restore`, which then need not wait. */
  release(): Promise<void> {
    clearTimeout(this.heartbeat);
    this.heartbeat = undefined;
    return this.inTurn(async () => {
      if (!this.held) return;
      const { content } = this.holding();
      if (content.steps.length > 0 || content.hub) {
        await this.swap({ ...content, holder: undefined }, this.held);
        return;
      }
      await this.store(content);
      const body = { preconditions: { resourceVersion: this.held.resourceVersion } };
      await this.api.json({ method: 'DELETE', path: pathOf(configMaps, this.place), body }).catch(ignoring(404, 409));
      this.held = undefined;
    });
  }

  private enqueue(change: StepsChange, roomBytes: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ change, roomBytes, resolve, reject }) > 1) return;
      void this.inTurn(() => {
        const updates = this.waiting.splice(0);
        return this.commit(updates).then(
          () => updates.forEach((update) => update.resolve()),
          (error: unknown) => updates.forEach((update) => update.reject(error)),
        );
      });
    });
  }

  /** All that waited for the last write go in the next. One that does not fit is refused alone. */
  private async commit(updates: Update[]): Promise<void> {
    const { content } = this.holding();
    const steps = updates.reduce((held, { change, roomBytes, reject }) => {
      try {
        const changed = change(held);
        requireRoom(held, changed, roomBytes, this.place);
        return changed;
      } catch (error) {
        reject(error);
        return held;
      }
    }, content.steps);
    await this.store({
      ...content,
      steps,
      holder: content.holder && { ...content.holder, beat: content.holder.beat + 1 },
    });
  }

  private holding(): StoredLedger {
    if (this.lost) throw this.lost;
    if (!this.held) throw new Error('The ledger is not held.');
    return this.held;
  }

  private async store(content: LedgerContent): Promise<void> {
    for (let base: StoredLedger | undefined = this.holding(); ;) {
      const stored = await this.swap(content, base);
      if (stored) {
        this.held = stored;
        return;
      }
      // A conflict with our own write, whose answer was lost, is no loss of the ledger.
      base = await this.read();
      if (base && this.isOurs(base)) continue;
      this.takenOver = base?.content.runId === content.runId;
      const holder = base?.content.holder?.who ?? 'someone else';
      const fate = this.takenOver
        ? `taken over by ${holder}`
        : `removed${base ? `, and another run's is there now (${holder})` : ''}`;
      this.lost = new Inconclusive(`The ledger ${nameOf(this.place)} was ${fate}, so this run writes nothing more.`);
      this.options.onLost?.(this.lost);
      throw this.lost;
    }
  }

  private async swap(content: LedgerContent, { resourceVersion }: StoredLedger): Promise<StoredLedger | undefined> {
    try {
      const body = encodeLedger(content, this.place, resourceVersion);
      const { metadata } = await this.api.json<ConfigMap>({
        method: 'PUT',
        path: pathOf(configMaps, this.place),
        body,
      });
      return { content, resourceVersion: metadata.resourceVersion };
    } catch (error) {
      if (hasStatus(error, 404, 409)) return undefined;
      throw error;
    }
  }

  private hold(stored: StoredLedger): void {
    this.held = stored;
    // A beat that fails is simply followed by the next: losing the ledger is reported where it is found.
    const beat = (): void =>
      void this.update()
        .catch(() => undefined)
        .then(() => !this.lost && this.heartbeat?.refresh());
    this.heartbeat = setTimeout(beat, this.options.heartbeatMs).unref();
  }

  /** One write at a time, and outside the caller's scope: stopping a check must not stop the ledger. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = places.exit(() => this.queue.then(work));
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  private isOurs({ content }: StoredLedger): boolean {
    return content.holder?.id === this.holderId;
  }

  private newHolder(): LedgerContent['holder'] {
    const who = `${process.env.USER ?? `uid ${process.getuid?.()}`}@${hostname()} (pid ${process.pid})`;
    return { id: this.holderId, who, since: new Date().toISOString(), heartbeatMs: this.options.heartbeatMs, beat: 0 };
  }

  private refusal(content?: LedgerContent): Inconclusive {
    const ledger = nameOf(this.place);
    if (!content) return new Inconclusive(`Another run held ${ledger} a moment ago. Try again.`);
    const changes = `${content.steps.length} change${content.steps.length === 1 ? '' : 's'}${content.hub ? ` here, and perhaps more on the hub ${content.hub.server}` : ''}`;
    return new Inconclusive(
      content.holder
        ? `The cluster is locked by ${content.holder.who} since ${content.holder.since} (${ledger}, ${changes} to undo). If that run has died, \`reverify restore\` puts back what it left.`
        : `An earlier run left ${changes} (${ledger}). Run \`reverify restore\` first.`,
    );
  }
}
