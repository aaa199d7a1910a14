import type { Cluster } from '../cluster/cluster.ts';
import { pods as podKind, type Pod } from '../cluster/kinds.ts';
import type { View } from '../cluster/observe/view.ts';
import { done, pending, waitFor, watchFor, type Look } from '../cluster/observe/wait.ts';
import { blockedEvictions } from '../node/budgets.ts';
import { now } from '../scenario/clock.ts';
import { expectThat } from '../scenario/expectations.ts';
import { attach, chart, note } from '../scenario/findings.ts';
import { Inconclusive, listSome } from '../scenario/outcomes.ts';
import { here } from '../scenario/scope.ts';
import { step } from '../scenario/step.ts';
import { formatDuration } from '../settings/duration.ts';
import { DrainLog, type Report } from './drain-log.ts';
import { judgeFirstRefresh, type DrainPodNames } from './first-refresh.ts';
import type { Generation, MaintenanceStatus, NodeMaintenance } from './kinds.ts';
import { livesOf, operatorPods } from './operator.ts';
import { gapsMs, longestGapMs, progressChart, progressLines } from './progress.ts';

const excerptLines = 12;

/** One NodeMaintenance of this run, recorded from before its creation. */
export class Maintenance {
  private readonly log: DrainLog;
  private readonly settings = here().scope.settings;
  private readonly limitMs = this.settings.deadlines.maintenanceRefresh;
  /** 5 s by default: well inside the 15 s between the threshold and either kind of operator. */
  private readonly relistEveryMs = this.limitMs / 9;
  private readonly who: string;

  private constructor(
    private readonly cluster: Cluster,
    private readonly generation: Generation,
    private readonly node: string,
    private readonly maintenances: View<NodeMaintenance>,
    private readonly pods: View<Pod>,
    private readonly operatorLives: string,
  ) {
    this.log = new DrainLog(cluster.uniqueName('reverify-maintenance'), pods.items);
    this.who = `NodeMaintenance ${this.log.name}`;
    const atStart = { notBeforeMs: 0, atMs: now(), deleted: false };
    for (const object of maintenances.items) this.log.sawMaintenance({ ...atStart, object });
    maintenances.onChange((change) => this.log.sawMaintenance({ ...change, notBeforeMs: maintenances.listedAtMs }));
    pods.onChange((change) => this.log.sawPod({ ...change, notBeforeMs: pods.listedAtMs }));
  }

  static async start(cluster: Cluster, generation: Generation, node: string): Promise<Maintenance> {
    const { kind } = generation;
    const operator = await operatorPods(cluster, generation);
    const pods = await cluster.view(podKind, { fields: `spec.nodeName=${node}` });
    const maintenance = new Maintenance(cluster, generation, node, await cluster.view(kind), pods, livesOf(operator));
    const { log } = maintenance;
    maintenance.requireAlone();
    await cluster.change.create(kind, {
      metadata: { name: log.name },
      spec: { nodeName: node, reason: 'reverify is verifying the operator' },
    });
    await waitFor({
      who: 'the Node Maintenance Operator',
      to: `take up ${maintenance.who}`,
      deadline: 'controller',
      blame: 'cluster',
      over: [maintenance.maintenances],
      relistEveryMs: maintenance.relistEveryMs,
      until: () => {
        maintenance.requireAlone();
        return maintenance.status().phase ? done() : pending('it has no status');
      },
      explain: () => (operator.length > 0 ? [] : ['No pod of the operator was found. Is only its CRD installed?']),
    });
    return maintenance;
  }

  /** Fails unless pendingPods drops the early pod within deadlines.maintenanceRefresh. */
  firstRefresh({ early, holder }: DrainPodNames): Promise<void> {
    return this.reportingOnError(async () => {
      const { log, limitMs, maintenances, pods } = this;
      const opening = await this.opening();
      const afterMs = await waitFor({
        who: this.who,
        to: 'refresh status.pendingPods',
        deadline: 'maintenanceRefresh',
        blame: 'product',
        timedFromMs: opening.atMs,
        relistEveryMs: this.relistEveryMs,
        over: [maintenances, pods],
        until: () => {
          const completeToMs = Math.min(maintenances.listedAtMs, pods.listedAtMs);
          const judged = judgeFirstRefresh(log, { early, holder, opening, limitMs, completeToMs });
          return judged.verdict === 'timely' ? done(judged.afterMs) : pending(judged.state);
        },
        explain: async () => {
          if (livesOf(await operatorPods(this.cluster, this.generation)) === this.operatorLives) return [];
          throw new Inconclusive('The operator restarted during the measurement, which starts its pass again.');
        },
      });
      expectThat('first refresh of status.pendingPods', {
        expected: `within ${formatDuration(limitMs)}`,
        actual: `after ${formatDuration(afterMs)}`,
        holds: afterMs <= limitMs,
      });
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
        over: [this.maintenances],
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
  async succeeded(): Promise<void> {
    const { log } = this;
    const terms = { who: this.who, deadline: 'maintenanceDrain' as const, over: [this.maintenances, this.pods] };
    const succeededOr = (look: Look<void>): Look<void> => (this.status().phase === 'Succeeded' ? done() : look);
    await this.reportingOnError(async () => {
      // Other people's pods may be slow to leave, which is not the operator's fault.
      await waitFor({
        ...terms,
        to: `drain ${this.node}`,
        blame: 'cluster',
        until: () =>
          succeededOr(log.podsStaying.length > 0 ? pending(`${listSome(log.podsStaying)} not gone`) : done()),
        explain: async () =>
          (await blockedEvictions(this.cluster))
            .filter(({ node }) => node === this.node)
            .map(({ sentence }) => sentence),
      });
      await waitFor({
        ...terms,
        to: 'report Succeeded',
        blame: 'product',
        until: () => succeededOr(pending(`the pods have left, and the phase is ${this.status().phase}`)),
      });
    });
    this.report();
  }

  /** Deletes the object and sees it go. Mid-drain, the operator first finishes its pass. */
  async end(): Promise<void> {
    const { name } = this.log;
    await this.cluster.change.delete(this.generation.kind, { name });
    await waitFor({
      who: this.who,
      to: 'go away',
      deadline: 'deletion',
      blame: 'cluster',
      over: [this.maintenances],
      relistEveryMs: this.relistEveryMs,
      until: () => (this.maintenances.get(name) ? pending("held by the operator's finalizer") : done()),
    });
  }

  private opening(): Promise<Report> {
    return waitFor({
      who: this.who,
      to: 'list its pending pods',
      deadline: 'controller',
      blame: 'product',
      over: [this.maintenances],
      relistEveryMs: this.relistEveryMs,
      until: () => {
        if (this.log.opening) return done(this.log.opening);
        if (this.status().phase === 'Succeeded')
          throw new Inconclusive('The workload did not behave as planned: the operator found no pod to evict.');
        return pending(`it is ${this.status().phase}, without pendingPods`);
      },
    });
  }

  /** The latest status. Throws once the maintenance can no longer succeed. */
  private status(): MaintenanceStatus {
    const status = this.log.reports.at(-1)?.status ?? {};
    const object = this.maintenances.get(this.log.name);
    if (status.phase && (!object || object.metadata.deletionTimestamp))
      throw new Inconclusive(`${this.who} was deleted by someone else.`);
    if (status.phase === 'Failed') throw new Inconclusive(`${this.who} has Failed: ${status.lastError}`);
    return status;
  }

  private requireAlone(): void {
    const [interference] = this.log.interferences;
    if (interference) throw new Inconclusive(interference.sentence);
  }

  private async reportingOnError(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!here().scope.signal.aborted) this.report();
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
