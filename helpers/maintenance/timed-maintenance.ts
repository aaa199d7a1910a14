import { attach, done, Inconclusive, note, now, pending, step, waitFor, watchFor, type Pod } from 'reverify';
import { chart, currentScope, formatDuration, listSome, requireAwakeSince } from 'reverify/domain';
import { Maintenance, type Surroundings } from './maintenance.ts';
import { operatorPods } from './operator.ts';
import { DrainLog, type Report } from './drain-log.ts';
import { judgeFirstRefresh, type DrainPodNames } from './first-refresh.ts';
import { gapsMs, longestGapMs, progressChart, progressLines } from './progress.ts';

const excerptLines = 12;

/** What a maintenance reported at its first refresh, or at deadlines.maintenanceRefresh if none had come. */
export interface Progress {
  pendingPods: string[];
  /** From the first status to the refresh. Absent if none came in time. */
  afterMs?: number;
  /** That time and the limit in words, and without a refresh what the console showed. */
  when: string;
}

/** A maintenance whose reports are recorded from before its creation, beside what really happens. */
export class TimedMaintenance extends Maintenance {
  private readonly log: DrainLog;
  private readonly settings = currentScope().settings;
  private readonly limitMs = this.settings.deadlines.maintenanceRefresh;
  /** 5 s by default: well inside the 15 s between the threshold and either kind of operator. */
  protected override readonly relistEveryMs = this.limitMs / 9;

  constructor(around: Surroundings) {
    super(around);
    const { maintenances, pods } = around;
    this.log = new DrainLog(this.name, pods.items);
    maintenances.onChange((change) => this.log.sawMaintenance({ ...change, notBeforeMs: maintenances.listedAtMs }));
    pods.onChange((change) => this.log.sawPod({ ...change, notBeforeMs: pods.listedAtMs }));
  }

  /** Times the first refresh. Throws Inconclusive where the time, or its cause, cannot be told. */
  progressInTime(held: DrainPodNames): Promise<Progress> {
    return this.reportingOnError(async () => {
      const opening = await this.opening();
      // The first status may itself have waited out a suspension.
      return this.measure(held, opening).finally(() => requireAwakeSince(opening.notBeforeMs));
    });
  }

  /** A step of its own where maintenance.observeFor is set. What it sees never fails the check. */
  async observeLaterRefreshes(): Promise<void> {
    const { log } = this;
    const durationMs = this.settings.maintenance.observeFor;
    if (!durationMs) return;
    const observe = async (): Promise<void> => {
      const before = log.reports.length;
      await watchFor({
        what: `the status of ${this.who}`,
        over: [this.around.maintenances],
        durationMs,
        inspect: () => `${log.reports.length - before} later refreshes`,
      });
      const gaps = gapsMs(log).slice(before - 1);
      const slow = gaps.filter((gapMs) => gapMs > this.limitMs).length;
      note(
        gaps.length > 0
          ? `Later gaps: ${listSome(gaps.map(formatDuration), 20)}. ${slow} of ${gaps.length} exceeded ${formatDuration(this.limitMs)}, which is not judged: a healthy operator loses some later refreshes.`
          : `No later refresh in ${formatDuration(durationMs)}, which is not judged.`,
      );
      if (!log.opening?.status.lastUpdate)
        note('This operator writes a status only when it differs, so its silence does not mean staleness.');
    };
    await step('Observe later refreshes', () => this.reportingOnError(observe));
  }

  /** Waits for the node to be empty and for the operator to say so, then reports the drain's progress. */
  override async succeeded(): Promise<void> {
    await this.reportingOnError(() => super.succeeded());
    this.report();
  }

  private opening(): Promise<Report> {
    return this.during({
      who: this.who,
      to: 'list its pending pods',
      deadline: 'controller',
      // An operator that says what keeps it from working is not hiding its progress.
      blame: () => (this.status().lastError ? 'cluster' : 'product'),
      over: [],
      relistEveryMs: this.relistEveryMs,
      until: () => {
        if (this.log.opening) return done(this.log.opening);
        if (this.status().phase === 'Succeeded')
          throw new Inconclusive('The workload did not behave as planned: the operator found no pod to evict.');
        return pending(`it is ${this.status().phase}, without pendingPods`);
      },
    });
  }

  private async measure({ early, holder }: DrainPodNames, opening: Report): Promise<Progress> {
    const { log, limitMs } = this;
    const { maintenances, pods } = this.around;
    const judged = await waitFor({
      who: this.who,
      to: 'refresh status.pendingPods',
      deadline: 'maintenanceRefresh',
      blame: 'cluster',
      timedFromMs: opening.atMs,
      relistEveryMs: this.relistEveryMs,
      over: [maintenances, pods],
      until: () => {
        const completeToMs = Math.min(maintenances.listedAtMs, pods.listedAtMs);
        const soFar = judgeFirstRefresh(log, { early, holder, opening, limitMs, completeToMs });
        return soFar.verdict === 'awaited' ? pending(soFar.state) : done(soFar);
      },
    });
    const limit = formatDuration(limitMs);
    if (judged.verdict === 'timely') {
      const { afterMs, status } = judged;
      return {
        pendingPods: status.pendingPods ?? [],
        afterMs,
        when: `after ${formatDuration(afterMs)} (the limit is ${limit})`,
      };
    }
    await this.requireOperatorHadItsTime(opening.atMs);
    this.report();
    const { pendingPods = [] } = log.statusAt(opening.atMs + limitMs);
    return { pendingPods, when: `at the limit of ${limit} (${judged.state})` };
  }

  private async requireOperatorHadItsTime(sinceMs: number): Promise<void> {
    const { cluster, generation, operator } = this.around;
    const awayMs = cluster.awayMsSince(sinceMs);
    if (awayMs > 0)
      throw new Inconclusive(`The API was away for ${formatDuration(awayMs)} of the measurement, which says nothing.`);
    if (livesOf(await operatorPods(cluster, generation)) !== livesOf(operator))
      throw new Inconclusive('The operator restarted during the measurement, which starts its pass again.');
  }

  private async reportingOnError<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!currentScope().signal.aborted) this.report();
      throw error;
    }
  }

  private report(): void {
    const { log } = this;
    const startMs = (log.opening ?? log.reports[0])?.atMs;
    if (startMs === undefined) return;
    const endMs = now();
    const lines = progressLines(log, startMs);
    attach('Maintenance progress', lines.join('\n'), { excerpt: lines.slice(0, excerptLines).join('\n') });
    const statuses = log.reports.map(({ atMs, status }) => ({ seenAt: new Date(atMs).toISOString(), status }));
    attach('Every status', JSON.stringify(statuses, undefined, 2), { mediaType: 'application/json' });
    chart(progressChart(log, startMs, endMs, this.limitMs));
    note(`The longest gap without a new status was ${formatDuration(longestGapMs(log, endMs))}.`);
  }
}

/** Changes whenever the operator starts again. */
function livesOf(found: Pod[]): string {
  const restartsOf = ({ status }: Pod): number[] => status?.containerStatuses?.map((one) => one.restartCount) ?? [];
  return found.map((pod) => [pod.metadata.uid, ...restartsOf(pod)].join()).join(' ');
}
