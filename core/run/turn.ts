// One turn of a check, or of several that share something: from getting the claims to giving them back.
import { keepSurroundingsAsEvidence } from '../cluster/observe/surroundings.ts';
import { ocFor } from '../cluster/oc/oc.ts';
import { ClaimConflict, type Claim, disturbance } from '../scenario/claims.ts';
import { now } from '../scenario/clock.ts';
import { note } from '../scenario/findings.ts';
import { Inconclusive, messageOf } from '../scenario/outcomes.ts';
import { noFindings, type CheckResult, type StepResult } from '../scenario/result.ts';
import { here, Scope, type Progress } from '../scenario/scope.ts';
import { stepWithRole } from '../scenario/step.ts';
import { formatDuration } from '../settings/duration.ts';
import type { Settings } from '../settings/schema.ts';
import { attempt, type Outcome } from './attempt.ts';
import { ownerOf, type Check } from './catalog.ts';
import { cleanUp, hasLeftovers } from './cleanup.ts';
import type { ClusterWatch } from './cluster-watch.ts';
import type { RunClusters } from './clusters.ts';
import type { TimeLimit } from './estimates.ts';
import { lockForHub } from './locks.ts';
import { noForecast, prepare, usesHub } from './preparation.ts';
import { longestOf, type Group } from './schedule.ts';
import type { Grant, Scheduler } from './scheduler.ts';
import { Sharing } from './sharing.ts';

export type TimedOutcome = Outcome & Pick<CheckResult, 'startMs' | 'durationMs' | 'leftOut'> & { neverBegan?: true };

export function notRun(status: Outcome['status'], reason: string): TimedOutcome {
  return { ...noFindings(), status, reason, stoppedIn: [], startMs: now(), durationMs: 0, neverBegan: true };
}

/** What a turn needs of its run. */
export interface RunContext {
  settings: Settings;
  clusters: RunClusters;
  scheduler: Scheduler;
  timeLimit: TimeLimit;
  watch: ClusterWatch;
  stopped: AbortSignal;
  /** Bugs that were asked for or required by id. */
  named: string[];
  /** Shows the checks as running until it is disposed. */
  show(checks: Check[]): Progress & Disposable;
  /** Hears of an outcome before its cleanup, which waits for the answer. */
  beforeCleanup(tried: Tried): Promise<void>;
  /** Lets the user look at the cluster as a check has left it, where they have asked for that. */
  pause(tried: Tried, stopOn: AbortSignal): Promise<void>;
  ranOutOfTime(check: Check): void;
  noteProblem(problem: string): void;
  warn(warning: string): void;
}

export interface Tried {
  check: Check;
  outcome: TimedOutcome;
  /** Set if it has no result yet, and is to start again: what it lacked, beside what it had. */
  conflict?: { lacked: Claim[]; had: Claim[] };
  /** The others whose wishes were in what it shared. */
  sharedWith: Check[];
  /** It was the shared work that went wrong. */
  sharedWorkFailed?: boolean;
}

export class Turn {
  private readonly checks: Check[];
  /** Whose the shared work is in the ledger. */
  private readonly sharedOwner: string;
  private readonly overtime = new AbortController();
  private readonly stopped: AbortSignal;

  private constructor(
    private readonly context: RunContext,
    group: Group,
    private readonly grant: Grant,
  ) {
    this.checks = group.map(({ check }) => check);
    this.sharedOwner = `shared by ${this.checks.map(({ bug }) => bug.id).join(' ')} (${grant.request.rank})`.slice(
      -200,
    );
    this.stopped = AbortSignal.any([context.stopped, this.overtime.signal]);
  }

  /** Waits for the claims, and returns when the cleanup has ended. */
  static async take(context: RunContext, group: Group, claims: Claim[], rank: number): Promise<Tried[]> {
    const grant = await context.scheduler.acquire({ claims, rank, users: group.map(({ check }) => check) });
    const turn = new Turn(context, group, grant);
    try {
      return await turn.runInTime(group);
    } finally {
      if (grant.has(disturbance)) await context.watch.catchUp();
      context.scheduler.release(grant, turn.blocked());
    }
  }

  private async runInTime(group: Group): Promise<Tried[]> {
    const { context } = this;
    if (context.stopped.aborted)
      return this.checks.map((check) => ({
        check,
        sharedWith: [],
        outcome: notRun('broken', messageOf(context.stopped.reason)),
      }));
    const estimate = longestOf(group);
    const allowedMs = context.timeLimit.allowanceFor(estimate);
    const limit = `--max-time ${formatDuration(context.settings.maxTime ?? 0)}`;
    if (allowedMs === undefined) {
      const reason = `Not run: it is expected to take ${formatDuration(estimate.totalMs)}, and too little of ${limit} was left.`;
      return group.map(({ check, obstacle }) => {
        if (!obstacle) context.ranOutOfTime(check);
        return { check, sharedWith: [], outcome: notRun(obstacle?.status ?? 'broken', obstacle?.reason ?? reason) };
      });
    }
    const stop = (): void => this.overtime.abort(new Inconclusive(`Stopped, to be cleaned up within ${limit}.`));
    const timer = Number.isFinite(allowedMs) ? setTimeout(stop, allowedMs) : undefined;
    try {
      return await (group.length > 1 ? this.runSharing() : Promise.all([this.runOne(group[0].check)]));
    } finally {
      clearTimeout(timer);
    }
  }

  private async runSharing(): Promise<Tried[]> {
    const { checks, context, sharedOwner: owner } = this;
    using progress = context.show(checks);
    const scope = new Scope(context.settings, progress);
    const sharing = new Sharing(checks, scope, owner, this.grant);
    const attempts = Promise.all(checks.map((check) => this.runOne(check, sharing)));
    // Its errors have reached the checks that were waiting for it.
    await scope.run(() => attempts, this.stopped).catch(() => undefined);
    const all = await attempts;

    const sharers = all.filter(({ check }) => sharing.served.has(check));
    if (this.hasLeftovers(owner)) {
      await Promise.all(sharers.map((sharer) => context.beforeCleanup(sharer)));
      await this.cleanUp(owner, 'Clean up what was shared', sharers, progress);
    }
    return all;
  }

  private async runOne(check: Check, sharing?: Sharing): Promise<Tried> {
    const { context, stopped } = this;
    using progress = context.show([check]);
    const startMs = now();
    let scope: Scope | undefined;
    const body = (): Promise<unknown> => ((scope = here().scope), this.body(check, sharing));
    const outcome = await attempt(body, context.settings, progress, stopped);
    sharing?.leave(check);
    const reason: unknown = scope?.signal.reason;
    if (this.overtime.signal.aborted && reason === this.overtime.signal.reason) context.ranOutOfTime(check);
    // A second start must not get to pass what the first has seen go wrong, nor do again what has no undo.
    const isConflict = reason instanceof ClaimConflict && !scope?.failures.length;
    if (isConflict && scope?.unrepeatable)
      outcome.reason += `\nIt is not started again, since it ${scope.unrepeatable}. Give the check beside: 'nothing'.`;
    const tried: Tried = {
      check,
      outcome: { ...outcome, startMs, durationMs: now() - startMs },
      conflict: isConflict && !scope?.unrepeatable ? { lacked: reason.claims, had: this.grant.claims } : undefined,
      sharedWith: sharing?.served.has(check) ? [...sharing.served].filter((other) => other !== check) : [],
      sharedWorkFailed: sharing?.sharedWorkFailed.has(check),
    };
    // One that failed while sharing is run again alone, and pauses then.
    const isFinal =
      !tried.conflict &&
      (outcome.status === 'broken' || (outcome.status === 'failed' && tried.sharedWith.length === 0));
    if (isFinal && scope?.writer && !stopped.aborted) await context.pause(tried, stopped);
    if (this.hasLeftovers(ownerOf(check))) {
      await context.beforeCleanup(tried);
      await this.cleanUp(ownerOf(check), 'Clean up', [tried], progress);
    }
    return tried;
  }

  private async body(check: Check, sharing?: Sharing): Promise<unknown> {
    const { clusters, named } = this.context;
    const { scope, findings } = here();
    scope.hold = this.grant;
    const forecast = noForecast();
    const shares = sharing?.join.bind(sharing, check);
    const met = await prepare(check, clusters, { named: named.includes(check.bug.id), forecast, shares });
    forecast.notes.forEach(note);
    if (usesHub(check)) await scope.finishFirst(lockForHub(clusters));
    scope.writer = {
      check: ownerOf(check),
      harmless: check.disrupts === false,
      sharedWork: sharing && this.sharedOwner,
    };
    keepSurroundingsAsEvidence(met.cluster, ownerOf(check));
    const activity = (): number => scope.requests + findings.steps.length + findings.comparisons.length;
    const before = activity();
    const returned: unknown = await check.body({ oc: ocFor(met.cluster), ...met });
    if (activity() === before)
      throw new Inconclusive('The check took no step, made no assertion and read nothing, so it has verified nothing.');
    return returned;
  }

  /** Where only a sharer has left something, that is in its namespace, and at most holds up a drain. */
  private blocked(): Claim[] | undefined {
    const { checks, grant } = this;
    if (this.hasLeftovers(this.sharedOwner)) return grant.claims;
    if (!checks.some((check) => this.hasLeftovers(ownerOf(check)))) return undefined;
    if (checks.length === 1) return grant.claims;
    return grant.claims.flatMap((claim) =>
      claim.how === 'change' || (claim.how === 'own' && !claim.chosen) ? [] : [{ ...claim, how: 'keep' }],
    );
  }

  private hasLeftovers(owner: string): boolean {
    return this.context.clusters.all.some((cluster) => hasLeftovers(cluster, owner));
  }

  /** In a scope of its own, with fresh deadlines, which no signal stops. It bears on each of these results. */
  private async cleanUp(owner: string, name: string, results: Tried[], progress: Progress): Promise<void> {
    const { context } = this;
    const scope = new Scope(context.settings, progress);
    const cleanUpAll = async (): Promise<void> => {
      const { errors, conflicts } = await cleanUp(context.clusters.all, owner);
      conflicts.forEach((conflict) => context.warn(conflict));
      here().findings.notes.push(...conflicts);
      if (errors.length > 0) throw new Inconclusive(errors.join('\n'));
    };
    const trouble = await scope.run(() => stepWithRole('cleanup', name, cleanUpAll)).then(() => undefined, messageOf);
    if (trouble !== undefined) context.noteProblem(trouble);
    for (const tried of results) {
      const { outcome } = tried;
      outcome.steps.push(...structuredClone<StepResult[]>(scope.findings.steps));
      outcome.durationMs = now() - outcome.startMs;
      if (trouble === undefined) continue;
      tried.conflict = undefined;
      outcome.reason = [outcome.reason, trouble].filter(Boolean).join('\n');
      if (outcome.status !== 'failed') outcome.status = 'broken';
      if (outcome.stoppedIn.length === 0) outcome.stoppedIn = [name];
    }
  }
}
