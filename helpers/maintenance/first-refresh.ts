import { Inconclusive } from 'reverify';
import { formatDuration, listSome } from 'reverify/domain';
import type { MaintenanceStatus } from './kinds.ts';
import type { DrainLog, Report } from './drain-log.ts';
import { consolePercentage } from './progress.ts';

/** The names of the pod that leaves quickly and of the one that stays. */
export interface DrainPodNames {
  early: string;
  holder: string;
}

type Judgement =
  /** `stale` is the bug. */
  { verdict: 'awaited' | 'stale'; state: string } | { verdict: 'timely'; afterMs: number; status: MaintenanceStatus };

interface Terms extends DrainPodNames {
  opening: Report;
  limitMs: number;
  /** Nothing that happened before this time is missing from the log. */
  completeToMs: number;
}

/**
 * Was pendingPods refreshed in time? Throws Inconclusive where the log cannot tell. A pass must hold for the
 * longest time that the sightings allow, and a failure for the shortest. Later refreshes are not judged:
 * a healthy operator loses some.
 */
export function judgeFirstRefresh(log: DrainLog, terms: Terms): Judgement {
  const { early, holder, opening, limitMs, completeToMs } = terms;
  const dueAtMs = opening.atMs + limitMs;
  const lists = ({ status }: Report, pod: string): boolean => status.pendingPods?.includes(pod) ?? false;
  if (!lists(opening, early) || !lists(opening, holder)) {
    throw new Inconclusive(
      `The first status that was seen does not list both ${early} and ${holder}, so there is no refresh to time.`,
    );
  }
  const refresh = log.reports.find(
    (report) => report.status.phase === 'Running' && lists(report, holder) && !lists(report, early),
  );
  requireUndisturbed(log, holder, Math.min(refresh?.atMs ?? Infinity, dueAtMs));

  const longestMs = refresh ? refresh.atMs - opening.notBeforeMs : Infinity;
  if (refresh && longestMs <= limitMs && log.leftAtMs(early) !== undefined)
    return { verdict: 'timely', afterMs: refresh.atMs - opening.atMs, status: refresh.status };

  const state = describe(log, terms);
  if (completeToMs < dueAtMs) return { verdict: 'awaited', state };
  requireSomethingToReport(log, terms);
  if (refresh && refresh.notBeforeMs < dueAtMs) {
    const shortest = formatDuration(refresh.notBeforeMs - opening.atMs);
    throw new Inconclusive(
      `The refresh was seen too late to be timed: it took between ${shortest} and ${formatDuration(longestMs)}, and the limit is ${formatDuration(limitMs)}.`,
    );
  }
  return { verdict: 'stale', state };
}

function requireUndisturbed(log: DrainLog, holder: string, untilMs: number): void {
  const interference = log.interferences.find(({ atMs }) => atMs <= untilMs);
  if (interference) throw new Inconclusive(interference.sentence);
  if ((log.leftAtMs(holder) ?? Infinity) < untilMs)
    throw new Inconclusive(`The workload did not behave as planned: pod ${holder} left although it was held.`);
  const ended = log.reports.find(({ status, atMs }) => atMs <= untilMs && status.phase !== 'Running')?.status;
  if (ended) {
    throw new Inconclusive(
      `The maintenance became ${ended.phase} before its first refresh. ${ended.lastError ?? ''}`.trim(),
    );
  }
}

/** A healthy pass begins with the evictions, and lasts two thirds of the limit. */
function requireSomethingToReport(log: DrainLog, { early, opening, limitMs }: Terms): void {
  const stages = [
    { stage: 'evicted', atMs: log.evictedAtMs(early), withinMs: limitMs / 3 },
    { stage: 'gone', atMs: log.leftAtMs(early), withinMs: limitMs / 2 },
  ];
  const missed = stages.find(({ atMs = Infinity, withinMs }) => atMs > opening.atMs + withinMs);
  if (missed) {
    const said = log.reports.at(-1)?.status.lastError;
    throw new Inconclusive(
      `The workload did not behave as planned: pod ${early} was not ${missed.stage} within ${formatDuration(missed.withinMs)}, so the operator may have had nothing new to report.${said ? `\nIts lastError is: ${said}` : ''}`,
    );
  }
}

function describe(log: DrainLog, { early, opening, limitMs }: Terms): string {
  const status = log.statusAt(opening.atMs + limitMs);
  const leftAtMs = log.leftAtMs(early);
  return [
    `pendingPods lists ${listSome(status.pendingPods ?? [])}, which the console shows as ${Math.round(consolePercentage(status))}%`,
    `${early} ${leftAtMs === undefined ? 'has not left yet' : `left after ${formatDuration(leftAtMs - opening.atMs)}`}`,
  ].join('; ');
}
