import { afterFailedCleanup } from '../cluster/change/gate.ts';
import { removeAbandonedKubeconfigs } from '../cluster/connection/oc.ts';
import { ocFor } from '../cluster/oc/oc.ts';
import { now } from '../scenario/clock.ts';
import { note } from '../scenario/findings.ts';
import type { Check } from './catalog.ts';
import { Inconclusive, messageOf, statusOf } from '../scenario/outcomes.ts';
import { redactAll } from '../scenario/redact.ts';
import { noFindings, type CheckResult, type RunResult } from '../scenario/result.ts';
import { here, Scope, type Progress } from '../scenario/scope.ts';
import { step } from '../scenario/step.ts';
import type { Settings } from '../settings/schema.ts';
import { attempt, type Outcome } from './attempt.ts';
import { cleanUp, hasLeftovers } from './cleanup.ts';
import { lockForHub, releaseLocks } from './locks.ts';
import { makePlan, type Plan } from './plan.ts';
import { noForecast, prepare, usesHub } from './preparation.ts';
import type { Selection } from './selection.ts';
import { RunClusters } from './clusters.ts';

export interface RunListener extends Progress {
  planned(plan: Plan): void;
  checkBegan(check: Check): void;
  checkEnded(result: CheckResult): void;
  /** Puts the result so far on disk. Slow cleanup waits for it. */
  save(result: RunResult): Promise<void>;
}

/** How long a check may take to stop before the reports are written without it. Enough for oc to be ended. */
const stoppingTimeMs = 3000;

type TimedOutcome = Outcome & { startMs: number; durationMs: number };

function notRun(status: Outcome['status'], reason: string): TimedOutcome {
  return { ...noFindings(), status, reason, stoppedIn: [], startMs: now(), durationMs: 0 };
}

function ownerOf({ bug, title }: Check): string {
  return `${bug.id} ${title}`;
}

/** One run: plan, lock, each check and its cleanup, unlock. It builds the one RunResult. */
export class Run {
  private readonly clusters: RunClusters;
  private readonly startMs = now();
  private readonly stopper = new AbortController();
  private readonly outcomes = new Map<Check, TimedOutcome>();
  private readonly problems: string[] = [];
  private readonly warnings: string[] = [];
  private interruptedBy?: RunResult['interruptedBy'];
  private cleaning = false;
  private lockRemains = false;
  private ended = false;
  private turn: Promise<unknown> = Promise.resolve();

  /** Throws UsageError for a bad kubeconfig. */
  constructor(
    private readonly settings: Settings,
    private readonly selection: Selection,
    private readonly listener: RunListener,
  ) {
    this.clusters = new RunClusters(settings, (error) => this.stopper.abort(error));
  }

  /** An unreachable or locked cluster does not throw: every check is then broken by it. */
  async begin(): Promise<void> {
    this.selection.warnings.forEach((warning) => this.warn(warning));
    await removeAbandonedKubeconfigs();
    try {
      const plan = await new Scope(this.settings, this.listener).run(
        () => makePlan(this.clusters, this.selection),
        this.stopper.signal,
      );
      plan.warnings.forEach((warning) => this.warn(warning));
      this.listener.planned(plan);
      const [target] = this.clusters.all;
      if (this.clusters.hasTarget && target?.willBeChanged && plan.checks.some(({ action }) => action === 'run'))
        await target.ledger.acquire();
    } catch (error) {
      if (!this.interruptedBy) this.problems.push(messageOf(error));
      this.stopper.abort(new Inconclusive(messageOf(error)));
    }
  }

  /** Runs a check and cleans up after it, once. Checks never overlap, whatever the caller does. */
  perform(check: Check): Promise<CheckResult> {
    const performed = this.turn.then(async () => {
      if (!this.outcomes.has(check)) await this.checkAndCleanUp(check);
      return this.resultOf(check);
    });
    this.turn = performed.catch(() => undefined);
    return performed;
  }

  /** For a check that the test runner will not run. One that has run keeps its result. */
  leaveOut(check: Check, status: 'skipped' | 'broken', reason: string): void {
    if (!this.outcomes.has(check)) this.outcomes.set(check, notRun(status, reason));
  }

  /** For a hook of the check's spec that went wrong, before the check or after it. A failure or a skip stands. */
  noteFailedHook(check: Check, reason: string): void {
    const outcome = this.outcomes.get(check);
    if (!outcome) return this.leaveOut(check, 'broken', reason);
    if (outcome.status === 'skipped') return;
    outcome.reason = [outcome.reason, reason].filter(Boolean).join('\n');
    if (outcome.status === 'passed') outcome.status = 'broken';
  }

  /** Stops the check that is running. Cleanup goes on, and so a second signal changes nothing. */
  interrupt(signal: NonNullable<RunResult['interruptedBy']>): void {
    this.listener.warn(
      `${signal}: stopping. Cleanup comes first; if this process is killed, \`reverify restore\` finishes it.`,
    );
    if (this.interruptedBy) return;
    this.interruptedBy = signal;
    this.stopper.abort(new Inconclusive(`The run was interrupted by ${signal}.`));
    if (this.cleaning) void this.save();
    else setTimeout(() => this.saveIfOverdue(), stoppingTimeMs).unref();
  }

  /** For an error that escaped every check, such as one thrown from a spec's timer. */
  noteCrash(error: unknown): void {
    this.noteProblem(`An error escaped its check. Is an await missing? ${messageOf(error)}`);
  }

  noteProblem(problem: string): void {
    if (!this.problems.includes(problem)) this.problems.push(problem);
  }

  async end(): Promise<RunResult> {
    await this.turn;
    const problems = await releaseLocks(this.clusters);
    this.ended = true;
    this.lockRemains = problems.length > 0;
    this.problems.push(...problems);
    return this.result(true);
  }

  private async checkAndCleanUp(check: Check): Promise<void> {
    const startMs = now();
    const alreadyStopped = this.stopper.signal.aborted;
    if (!alreadyStopped) this.listener.checkBegan(check);
    const outcome = {
      ...(await attempt(() => this.body(check), this.settings, this.listener, this.stopper.signal)),
      startMs,
      durationMs: now() - startMs,
    };
    this.outcomes.set(check, outcome);

    if (this.clusters.all.some((cluster) => hasLeftovers(cluster, ownerOf(check)))) {
      this.cleaning = true;
      await this.save();
      await this.cleanUpAfter(check, outcome);
      this.cleaning = false;
      outcome.durationMs = now() - startMs;
    }
    if (alreadyStopped) return;
    this.listener.checkEnded(this.resultOf(check));
    await this.save();
  }

  private async body(check: Check): Promise<void> {
    if (check.disrupts && this.clusters.all.some((cluster) => hasLeftovers(cluster))) {
      // Whether the check applies comes first; the leftovers may also be what makes its needs fail.
      await this.meetNeeds(check).catch((error: unknown) =>
        statusOf(error) === 'skipped' ? Promise.reject(error as Error) : undefined,
      );
      throw new Inconclusive(afterFailedCleanup);
    }
    const met = await this.meetNeeds(check);
    if (usesHub(check)) await here().scope.finishFirst(lockForHub(this.clusters));
    const { scope, findings } = here();
    scope.writer = { check: ownerOf(check), harmless: check.disrupts === false };
    const activity = (): number => scope.requests + findings.steps.length + findings.comparisons.length;
    const before = activity();
    await check.body({ oc: ocFor(met.cluster), ...met });
    if (activity() === before)
      throw new Inconclusive('The check took no step, made no assertion and read nothing, so it has verified nothing.');
  }

  private async meetNeeds(check: Check): ReturnType<typeof prepare> {
    const forecast = noForecast();
    const met = await prepare(check, this.clusters, { named: this.selection.named.includes(check.bug.id), forecast });
    forecast.notes.forEach(note);
    return met;
  }

  /** In a scope of its own, with fresh deadlines, which no signal stops. */
  private async cleanUpAfter(check: Check, outcome: Outcome): Promise<void> {
    const scope = new Scope(this.settings, this.listener);
    const cleanUpAll = async (): Promise<void> => {
      const { errors, conflicts } = await cleanUp(this.clusters.all, ownerOf(check));
      conflicts.forEach((conflict) => this.warn(conflict));
      here().findings.notes.push(...conflicts);
      if (errors.length > 0) throw new Inconclusive(errors.join('\n'));
    };
    await scope
      .run(() => step('Clean up', cleanUpAll))
      .catch((error: unknown) => {
        this.problems.push(messageOf(error));
        outcome.reason = [outcome.reason, messageOf(error)].filter(Boolean).join('\n');
        if (outcome.status !== 'failed') outcome.status = 'broken';
        if (outcome.stoppedIn.length === 0) outcome.stoppedIn = ['Clean up'];
      });
    outcome.steps.push(...scope.findings.steps);
  }

  private warn(warning: string): void {
    this.warnings.push(warning);
    this.listener.warn(warning);
  }

  /** A full disk must not keep the cluster from being cleaned up. */
  private save(result = this.result()): Promise<void> {
    return this.listener
      .save(result)
      .catch((error: unknown) => this.listener.warn(`The reports so far were not written: ${messageOf(error)}`));
  }

  /** A write in flight, or the lock's release, may wait out an outage, and the kill would come first. */
  private saveIfOverdue(): void {
    if (!this.ended) void this.save({ ...this.result(), restored: false });
  }

  private resultOf(check: Check): CheckResult {
    const reason = this.stopper.signal.aborted
      ? messageOf(this.stopper.signal.reason)
      : 'The run ended before this check did.';
    const outcome = this.outcomes.get(check) ?? notRun('broken', reason);
    return redactAll({
      bug: check.bug.id,
      title: check.title,
      cluster: this.clusters.describe(usesHub(check)).name,
      optIn: check.optIn ?? false,
      ...outcome,
    });
  }

  /** The result so far. */
  result(finished = false): RunResult {
    const { checks, required, informing } = this.selection;
    const described = new Map(
      [this.clusters.describe(), this.clusters.describe(true)].map((cluster) => [cluster.name, cluster]),
    );
    return {
      ...redactAll({ clusters: [...described.values()], problems: this.problems, warnings: this.warnings }),
      startMs: this.startMs,
      durationMs: now() - this.startMs,
      finished,
      interruptedBy: this.interruptedBy,
      bugs: [...new Set(checks.map(({ bug }) => bug))].map(({ id, title, component, link }) => ({
        id,
        title,
        component,
        link,
      })),
      checks: checks.map((check) => this.resultOf(check)),
      required,
      informing,
      restored: !this.lockRemains && !this.clusters.all.some((cluster) => hasLeftovers(cluster)),
    };
  }
}
