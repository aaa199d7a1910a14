import { setTimeout as delay } from 'node:timers/promises';
import { now } from '../../scenario/clock.ts';
import { listSome, messageOf, withDetails } from '../../scenario/outcomes.ts';
import { here } from '../../scenario/scope.ts';
import { step } from '../../scenario/step.ts';
import type { Cluster } from '../cluster.ts';
import { backoffMs, ignoring } from '../connection/api.ts';
import { internal } from '../internal.ts';
import { groupOf } from '../kinds.ts';
import { isDenial } from './admission.ts';
import { keeperOf, RefusedUndo } from './kept-edits.ts';
import { describeStep } from './leftovers.ts';
import { fetchSubject } from './object-writes.ts';
import { isLast, settle, settleAll, waitsOf } from './settle.ts';
import { isSameObject } from './step-edits.ts';
import { sweep } from './sweep.ts';
import { disown, KeptObject, putBack, remove } from './undo-actions.ts';
import { areSweeps, byCheck, chainsOf, turnsOf, type Turn } from './undo-order.ts';
import type { UndoStep } from './undo-step.ts';

export interface UndoReport {
  /** Why steps could not be finished. */
  errors: string[];
  /** What was left alone: values that someone else had changed, and steps that were dropped. */
  conflicts: string[];
}

export interface UndoOptions {
  /** Takes a step that is refused for good out of the ledger, and leaves its change. */
  dropRefused?: boolean;
}

/** The steps of one check, or without one all of them. */
export function stepsOf(cluster: Cluster, check?: string): UndoStep[] {
  const { ledger } = cluster[internal];
  return ledger.steps.filter((undoStep) => check === undefined || undoStep.check === check);
}

/** Undoes those steps, newest first. Cleanup after a check and `restore` are both this. */
export async function undo(cluster: Cluster, check?: string, options: UndoOptions = {}): Promise<UndoReport> {
  const steps = stepsOf(cluster, check);
  const undoing = new Undoing(cluster, cluster.runId, options);
  const noteError = (error: unknown): void => void undoing.report.errors.push(messageOf(error));
  if (!cluster[internal].ledger.lost) await undoing.liftAdmission(steps).catch(noteError);
  const chains = byCheck(steps.toReversed()).flatMap(chainsOf);
  // After an error the steps beneath stay in the ledger: deleting a pool before its node has left would degrade the node.
  await Promise.all(chains.map((chain) => undoing.undoChain(chain).catch(noteError)));
  return undoing.report;
}

export class Undoing {
  readonly report: UndoReport = { errors: [], conflicts: [] };
  private readonly lifted = new Set<UndoStep>();
  private refusalsPassUntilMs = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly runId: string,
    private readonly options: UndoOptions = {},
  ) {}

  /** The run's own webhooks and policies may refuse any other undo, and the ledger too. So they go first, with no lock. */
  async liftAdmission(steps: UndoStep[]): Promise<void> {
    const admission = steps.filter(({ subject }) => groupOf(subject) === 'admissionregistration.k8s.io');
    for (const turn of turnsOf(admission.filter(({ action }) => action !== 'wait').reverse())) {
      await step(listSome(turn.map(describeStep), 3), () => this.write(turn, false));
      turn.forEach((lifted) => this.lifted.add(lifted));
      // Nothing shows when each API server has dropped it from its cache.
      this.refusalsPassUntilMs = now() + here().scope.settings.deadlines.request;
    }
  }

  async onceLifted<T>(write: () => Promise<T>): Promise<T> {
    for (let refusals = 0; ; refusals++) {
      try {
        return await write();
      } catch (error) {
        if (!isDenial(error) || now() > this.refusalsPassUntilMs) throw error;
        await delay(backoffMs(refusals), undefined, { signal: here().scope.signal });
      }
    }
  }

  async undoChain(chain: UndoStep[]): Promise<void> {
    const { cluster } = this;
    // From here on, taking one turn's steps out proves the lock for the next.
    await this.onceLifted(() => cluster[internal].ledger.update());
    const staying: { turn: Turn; object: string }[] = [];
    for (const turn of turnsOf(chain.filter(({ action }) => action !== 'wait'))) {
      const [first] = turn as [UndoStep];
      // An object that stays as it is may need whatever it names.
      const isNeeded = staying.some(
        (other) =>
          other.turn.some((one) => isSameObject(one, first)) ||
          (first.action !== 'edit' && (first.action === 'sweep' || other.object.includes(first.subject.name))),
      );
      if (!isNeeded && (await this.tryTurn(turn))) continue;
      const object = await fetchSubject(cluster[internal].api, first.subject).catch(ignoring(403));
      staying.push({ turn, object: JSON.stringify(object ?? {}) });
    }

    const waiting = cluster[internal].ledger.steps.filter(
      ({ id, action }) => action === 'wait' && chain.some((one) => one.id === id),
    );
    if (waiting.length === 0) return;
    await step('Wait until the cluster is at rest', () => settleAll(cluster, waiting));
    await this.replace(waiting);
  }

  /** Returns false if its steps stay, since they are refused for good. */
  private async tryTurn(turn: Turn): Promise<boolean> {
    const name = listSome(turn.map(describeStep), 3);
    const isLifted = turn.every((one) => this.lifted.has(one));
    try {
      await (isLifted ? this.finish(turn, true) : step(name, () => this.takeTurn(turn)));
      return true;
    } catch (error) {
      if (!(error instanceof RefusedUndo)) throw error;
      if (this.options.dropRefused) {
        if (turn[0]?.action === 'delete') await disown(this.cluster, turn[0].subject, this.runId);
        await this.finish(turn, false);
        this.report.conflicts.push(
          withDetails(`The step "${name}" is dropped, and its change stays.`, [error.message]),
        );
        return true;
      }
      if (error instanceof KeptObject) {
        // Someone else's use of it is no reason to keep the cluster locked.
        this.cluster[internal].ledger.leftBehind.push(
          `${error.message} When that is no longer so, \`reverify restore\` removes it.`,
        );
        await this.finish(turn, false);
        return true;
      }
      this.report.errors.push(
        withDetails(`The step "${name}" is refused, and repeating it will not help.`, [
          error.message,
          'Remove the cause and run `reverify restore`, or keep the change with `reverify restore --drop-refused`.',
        ]),
      );
      return false;
    }
  }

  private async takeTurn(turn: Turn): Promise<void> {
    const wasOurs = await this.onceLifted(() => this.write(turn, true)).catch((error: unknown) => {
      throw isDenial(error) ? new RefusedUndo(messageOf(error)) : error;
    });
    await this.finish(turn, wasOurs);
  }

  /** Returns false where the name is someone else's. */
  private async write(turn: Turn, isLocked: boolean): Promise<boolean> {
    const { cluster, runId } = this;
    const [first] = turn;
    if (areSweeps(turn)) await sweep(cluster, turn, runId, isLocked);
    else if (first?.action === 'delete') return remove(cluster, first, runId);
    else if (first?.action === 'edit') this.report.conflicts.push(...(await putBack(cluster, first, runId)));
    return true;
  }

  /** Waits, and leaves in the ledger only what is still to do. The domains' waits are about a write that was undone. */
  private async finish(turn: Turn, wasUndone: boolean): Promise<void> {
    const [first] = turn as [UndoStep];
    const { id, check, subject } = first;
    const waits = wasUndone ? waitsOf(first) : waitsOf({ ...first, settles: [] });
    const settles = first.action === 'edit' && first.stepwise ? [] : waits.filter(isLast);
    for (const wait of waits) if (!settles.includes(wait)) await settle(this.cluster, wait, true);

    if (first.action === 'edit' && first.keptIn) {
      const removal: UndoStep = { action: 'delete', id, check, subject: keeperOf(first.keptIn), settles };
      await this.replace(turn, removal);
      return this.takeTurn([removal]);
    }
    await this.replace(turn, settles.length > 0 ? { action: 'wait', id, check, subject, settles } : undefined);
  }

  private replace(done: UndoStep[], next?: UndoStep): Promise<void> {
    const isDone = ({ id }: UndoStep): boolean => done.some((one) => one.id === id);
    return this.onceLifted(() =>
      this.cluster[internal].ledger.amend((steps) => steps.flatMap((held) => (isDone(held) ? (next ?? []) : held))),
    );
  }
}
