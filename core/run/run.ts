import { removeAbandonedKubeconfigs } from '../cluster/connection/oc.ts';
import { internal } from '../cluster/internal.ts';
import { now } from '../scenario/clock.ts';
import { Inconclusive, listSome, messageOf } from '../scenario/outcomes.ts';
import { redactAll } from '../scenario/redact.ts';
import type { Attempt, CheckResult, ClusterChange, Problem, RunResult } from '../scenario/result.ts';
import { Scope, type Progress } from '../scenario/scope.ts';
import type { Settings } from '../settings/schema.ts';
import { ownerOf, type Check } from './catalog.ts';
import { hasLeftovers } from './cleanup.ts';
import { ClusterWatch, describeChange, overlap } from './cluster-watch.ts';
import { RunClusters } from './clusters.ts';
import { TimeLimit } from './estimates.ts';
import { releaseLocks } from './locks.ts';
import { runGroup, soFar } from './group.ts';
import { describePause } from './pause.ts';
import { makePlan, type Plan } from './plan.ts';
import { usesHub } from './preparation.ts';
import { addUpRounds, roundsOf } from './rounds.ts';
import { Saving } from './saving.ts';
import { overlaps, groupsOf, type ScheduledCheck } from './schedule.ts';
import { Scheduler } from './scheduler.ts';
import type { Selection } from './selection.ts';
import { notRun, type RunContext, type TimedOutcome } from './turn.ts';

export interface RunListener extends Progress {
  /** Present if the run is to stop before the cleanup of a check that did not pass. */
  pause?(advice: string, stopOn: AbortSignal): Promise<void>;
  planned(plan: Plan): void;
  /** Shows a check as running, or the work that several share, until it is disposed. */
  show(checks: Check[]): Progress & Disposable;
  checkEnded(result: CheckResult): void;
  /** Puts the result so far on disk. */
  save(result: RunResult): Promise<void>;
}

/** How long a check may take to stop before the reports are written without it. Enough for oc to be ended. */
const stoppingTimeMs = 3000;
const mostChangesListed = 10;

/** One run: plan, lock, the checks and their cleanup, unlock. It builds the one RunResult. */
export class Run {
  private readonly clusters: RunClusters;
  private readonly context: RunContext;
  private readonly startMs = now();
  private readonly stopper = new AbortController();
  private readonly saving = new Saving(() => this.save(this.result()));
  private schedule = new Map<Check, ScheduledCheck>();
  /** Of each check's latest round. */
  private readonly outcomes = new Map<Check, TimedOutcome>();
  private readonly earlierRounds = new Map<Check, Attempt[]>();
  private readonly outOfTime = new Set<string>();
  private readonly problems: Problem[] = [];
  private readonly warnings: string[] = [];
  private interruptedBy?: RunResult['interruptedBy'];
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
    const scheduler = new Scheduler(settings.jobs);
    this.context = {
      settings,
      clusters: this.clusters,
      scheduler,
      watch: new ClusterWatch(new Scope(settings, listener), () => scheduler.holders),
      timeLimit: new TimeLimit(settings.maxTime),
      stopped: this.stopper.signal,
      named: selection.named,
      show: (checks) => listener.show(checks),
      beforeCleanup: (tried) => {
        this.outcomes.set(tried.check, soFar(tried));
        return this.interruptedBy ? this.saving.now() : this.saving.soon();
      },
      pause: async (tried, stopOn) => {
        if (!listener.pause) return;
        await this.context.beforeCleanup(tried);
        await listener.pause(describePause(tried, this.clusters, settings), stopOn);
      },
      ranOutOfTime: ({ bug }) => this.outOfTime.add(bug.id),
      noteProblem: (text) => this.noteProblem(text, 'cleanup'),
      warn: (warning) => this.warn(warning),
    };
    selection.leftOut?.forEach((check) => this.leaveOutByGrep(check));
  }

  /** Until the reports must be written, to end within the setting `maxTime`. */
  get timeLeftMs(): number {
    return this.context.timeLimit.leftMs;
  }

  /** An unreachable or locked cluster does not throw: every check is then broken by it. */
  async begin(): Promise<void> {
    this.selection.warnings.forEach((warning) => this.warn(warning));
    await removeAbandonedKubeconfigs();
    try {
      const { plan, schedule } = await new Scope(this.settings, this.listener).run(
        () => makePlan(this.clusters, this.selection),
        this.stopper.signal,
      );
      this.schedule = new Map(schedule.map((scheduled) => [scheduled.check, scheduled]));
      plan.warnings.forEach((warning) => this.warn(warning));
      this.listener.planned(plan);
      const [target] = this.clusters.all;
      if (
        this.clusters.hasTarget &&
        target?.[internal].willBeChanged &&
        plan.checks.some(({ action }) => action === 'run')
      )
        await target[internal].ledger.acquire();
      const hub = this.clusters.openHub?.cluster;
      await this.context.watch.start(
        this.clusters.all.filter((cluster) => cluster !== hub),
        this.stopper.signal,
      );
    } catch (error) {
      if (!this.interruptedBy) this.noteProblem(messageOf(error), 'incomplete');
      this.stopper.abort(new Inconclusive(messageOf(error)));
    }
  }

  /**
   * Runs a check's rounds, each with its cleanup. The first that may overlap with others brings all of those with it.
   * Of a check that has hooks, each call runs one round, so that the hooks can run in between.
   * Nothing is running when this returns, so a hook of the test runner has the cluster to itself.
   */
  runCheck(check: Check): Promise<CheckResult> {
    const running = this.turn.then(async () => {
      const { jobs } = this.settings;
      // Mocha keeps a bug's checks together, so those of a later bug would otherwise meet the permanent change.
      const earlier = check.permanent
        ? this.selection.checks.filter(({ permanent, hasHooks }) => !permanent && !hasHooks)
        : [];
      for (const next of [...earlier, check]) {
        if (!this.isDue(next)) continue;
        const together = overlaps(next, jobs) ? this.selection.checks.filter((other) => overlaps(other, jobs)) : [next];
        do await this.runTogether(together);
        while (!next.hasHooks && together.some((each) => this.isDue(each)));
      }
      return check.hasHooks ? this.latestRoundOf(check) : this.resultOf(check);
    });
    this.turn = running.catch(() => undefined);
    return running;
  }

  /** For a check that the test runner will not run. One that has run keeps its result. */
  leaveOut(check: Check, status: 'skipped' | 'broken', reason: string): void {
    if (!this.outcomes.has(check)) this.outcomes.set(check, notRun(status, reason));
  }

  leaveOutByGrep(check: Check): void {
    this.outcomes.set(check, { ...notRun('skipped', 'Left out by --grep.'), leftOut: true });
  }

  /** For a hook of the check's spec that went wrong, before the check or after it. A failure or a skip stands. */
  noteFailedHook(check: Check, reason: string): void {
    const outcome = this.outcomes.get(check);
    if (!outcome) return this.leaveOut(check, 'broken', reason);
    if (outcome.status === 'skipped') return;
    outcome.reason = [outcome.reason, reason].filter(Boolean).join('\n');
    if (outcome.status === 'passed') outcome.status = 'broken';
  }

  /** Stops the checks that are running. Cleanup goes on, and so a second signal changes nothing. */
  interrupt(signal: NonNullable<RunResult['interruptedBy']>): void {
    this.listener.warn(
      `${signal}: stopping. Cleanup comes first; if this process is killed, \`reverify restore\` finishes it.`,
    );
    if (this.interruptedBy) return;
    this.interruptedBy = signal;
    this.stopper.abort(new Inconclusive(`The run was interrupted by ${signal}.`));
    setTimeout(() => this.saveIfOverdue(), stoppingTimeMs).unref();
  }

  /** For an error that escaped every check, such as one thrown from a spec's timer. */
  noteCrash(error: unknown): void {
    this.noteProblem(`An error escaped its check. Is an await missing? ${messageOf(error)}`);
  }

  noteProblem(text: string, kind: Problem['kind'] = 'other'): void {
    if (!this.problems.some((problem) => problem.text === text)) this.problems.push({ kind, text });
  }

  async end(): Promise<RunResult> {
    await this.turn;
    await this.context.watch.end();
    const problems = await releaseLocks(this.clusters);
    this.ended = true;
    this.saving.close();
    this.lockRemains = problems.length > 0;
    for (const text of problems) this.noteProblem(text, 'cleanup');
    if (this.outOfTime.size > 0)
      this.noteProblem(
        `The time (--max-time) did not suffice for ${listSome([...this.outOfTime], Infinity)}.`,
        'incomplete',
      );
    return this.result(true);
  }

  /** A check is not repeated once it is skipped, could not begin, or has left something behind. */
  private isDue(check: Check): boolean {
    const latest = this.outcomes.get(check);
    if (!latest) return this.schedule.has(check);
    return (
      this.roundOf(check) < roundsOf(check, this.selection) &&
      latest.status !== 'skipped' &&
      !latest.neverBegan &&
      !this.clusters.all.some((cluster) => hasLeftovers(cluster, ownerOf(check)))
    );
  }

  private roundOf(check: Check): number {
    return (this.earlierRounds.get(check)?.length ?? 0) + 1;
  }

  private async runTogether(checks: Check[]): Promise<void> {
    const { scheduler } = this.context;
    const schedule = checks.flatMap((check) => (this.isDue(check) && this.schedule.get(check)) || []);
    for (const { check } of schedule.filter(({ check }) => this.outcomes.has(check))) {
      this.earlierRounds.set(check, [...(this.earlierRounds.get(check) ?? []), this.latestRoundOf(check)]);
      this.outcomes.delete(check);
    }
    const conclude = (check: Check, outcome: TimedOutcome): void => {
      scheduler.expect(check);
      this.outcomes.set(check, outcome);
      if (this.stopper.signal.aborted && outcome.neverBegan) return;
      this.listener.checkEnded(this.latestRoundOf(check));
      void this.saving.soon();
    };
    for (const { check, claims } of schedule) scheduler.expect(check, claims);
    await Promise.all(groupsOf(schedule).map((group, rank) => runGroup(this.context, group, rank, conclude)));
  }

  private warn(warning: string): void {
    this.warnings.push(warning);
    this.listener.warn(warning);
  }

  /** A full disk must not keep the cluster from being cleaned up. */
  private save(result: RunResult): Promise<void> {
    return this.listener
      .save(result)
      .catch((error: unknown) => this.listener.warn(`The reports so far were not written: ${messageOf(error)}`));
  }

  /** Cleanup, a write in flight or the lock's release may take long, and the kill would come first. */
  private saveIfOverdue(): void {
    if (!this.ended) void this.save({ ...this.result(), restored: false });
  }

  private resultOf(check: Check): CheckResult {
    return addUpRounds(this.earlierRounds.get(check) ?? [], this.latestRoundOf(check));
  }

  private latestRoundOf(check: Check): Attempt {
    const of = roundsOf(check, this.selection);
    const reason = this.stopper.signal.aborted
      ? messageOf(this.stopper.signal.reason)
      : 'The run ended before this check did.';
    const { neverBegan, ...outcome } = this.outcomes.get(check) ?? notRun('broken', reason);
    const cluster = this.clusters.describe(usesHub(check)).name;
    const meanwhile = this.context.watch.changes.filter(
      (change) => change.cluster === cluster && outcome.status !== 'skipped' && overlap(change, outcome),
    );
    return redactAll({
      bug: check.bug.id,
      title: check.title,
      cluster,
      optIn: check.optIn ?? false,
      caughtBy: check.caughtBy,
      ...(of > 1 && !neverBegan && { round: { nth: this.roundOf(check), of } }),
      ...outcome,
      notes: [...outcome.notes, ...this.describe(meanwhile).map((sentence) => `Meanwhile: ${sentence}`)],
    });
  }

  private describe(changes: ClusterChange[]): string[] {
    const sentences = changes.slice(0, mostChangesListed).map((change) => describeChange(change, this.startMs));
    const rest = changes.length - mostChangesListed;
    return rest > 0 ? [...sentences, `The cluster changed in ${rest} more ways, which the timeline shows.`] : sentences;
  }

  /** The result so far. */
  result(finished = false): RunResult {
    const { checks, leftOut = [], required, informing, shard } = this.selection;
    const bugs = new Set(checks.map(({ bug }) => bug));
    const described = new Map(
      [this.clusters.describe(), this.clusters.describe(true)].map((cluster) => [cluster.name, cluster]),
    );
    const { changes } = this.context.watch;
    const blocks = ({ inDoubt, endMs }: ClusterChange): boolean =>
      this.settings.clusterChangesBlock && (!inDoubt || endMs === undefined);
    const [blocking, warned] = [changes.filter(blocks), changes.filter((change) => !blocks(change))];
    const permanent = this.clusters.all.flatMap(({ [internal]: { ledger } }) => ledger.permanentChanges);
    const leftBehind = this.clusters.all.flatMap(({ [internal]: { ledger } }) => ledger.leftBehind);
    const problems = (kind: Problem['kind'], texts: string[]): Problem[] => texts.map((text) => ({ kind, text }));
    return {
      ...redactAll({
        clusters: [...described.values()],
        problems: [
          ...this.problems,
          ...problems('left-behind', leftBehind),
          ...problems('other', this.describe(blocking)),
        ],
        warnings: [...this.warnings, ...this.describe(warned)],
        permanentChanges: permanent.length > 0 ? permanent : undefined,
        clusterChanges: changes.length > 0 ? changes : undefined,
      }),
      startMs: this.startMs,
      durationMs: now() - this.startMs,
      finished,
      interruptedBy: this.interruptedBy,
      bugs: [...bugs].map(({ id, title, component, link }) => ({
        id,
        title,
        component,
        link,
      })),
      checks: [...checks, ...leftOut.filter(({ bug }) => bugs.has(bug))].map((check) => this.resultOf(check)),
      shards: shard && [{ ...shard, platform: this.clusters.describe().platform }],
      required,
      informing,
      restored:
        !this.lockRemains && leftBehind.length === 0 && !this.clusters.all.some((cluster) => hasLeftovers(cluster)),
    };
  }
}
