import { formatDuration, listSome, type StepChart } from 'reverify/domain';
import type { DrainLog } from './drain-log.ts';
import type { MaintenanceStatus } from './kinds.ts';

/** As the web console computes it. It ignores drainProgress. */
export function consolePercentage(status: MaintenanceStatus | undefined): number {
  if (!status) return 0;
  const { evictionPods, pendingPods = [] } = status;
  return evictionPods ? Math.max(0, (100 * (evictionPods - pendingPods.length)) / evictionPods) : 100;
}

/** The time from each status to the next. */
export function gapsMs({ reports }: DrainLog): number[] {
  return reports.slice(1).map(({ atMs }, index) => atMs - (reports[index]?.atMs ?? atMs));
}

/** Counts the silence up to `endMs` too, if the drain was still running then. */
export function longestGapMs(log: DrainLog, endMs: number): number {
  const last = log.reports.at(-1);
  return Math.max(last?.status.phase === 'Running' ? endMs - last.atMs : 0, ...gapsMs(log));
}

/** A heading, then each status and each pod that left, in the order seen. */
export function progressLines(log: DrainLog, startMs: number): string[] {
  const row = (after: string, phase: string, shown: string, left: string, what: string): string =>
    [after.padStart(8), phase.padEnd(9), shown.padStart(7), left.padStart(11), what].join('  ');
  const after = (atMs: number): string => `${((atMs - startMs) / 1000).toFixed(1)}s`;
  const leftBy = (atMs: number): string =>
    `${log.departures.filter((departure) => departure.atMs <= atMs).length} of ${log.podsAtStart}`;
  const rows = [
    ...log.departures.map(({ pod, atMs }) => ({ atMs, line: row(after(atMs), '', '', leftBy(atMs), `(${pod} left)`) })),
    ...log.reports.map(({ status, atMs }) => {
      const shown = `${Math.round(consolePercentage(status))}%`;
      const pending = listSome(status.pendingPods ?? []) || 'none';
      return { atMs, line: row(after(atMs), status.phase ?? '', shown, leftBy(atMs), pending) };
    }),
  ];
  return [
    row('AFTER', 'PHASE', 'CONSOLE', 'REALLY LEFT', 'PENDING PODS'),
    ...rows.sort((one, other) => one.atMs - other.atMs).map(({ line }) => line),
  ];
}

export function progressChart(log: DrainLog, startMs: number, endMs: number, limitMs: number): StepChart {
  const real = log.departures.map(({ atMs }, index) => ({
    atMs: Math.max(atMs, startMs),
    value: (100 * (index + 1)) / log.podsAtStart,
  }));
  return {
    type: 'steps',
    title: 'Maintenance progress, reported and real',
    unit: '%',
    endMs: Math.max(endMs, startMs + limitMs),
    series: [
      { name: 'Reported', points: log.reports.map(({ atMs, status }) => ({ atMs, value: consolePercentage(status) })) },
      { name: 'Real', points: [{ atMs: startMs, value: 0 }, ...real] },
    ],
    marks: [{ label: `Threshold, ${formatDuration(limitMs)}`, atMs: startMs + limitMs }],
  };
}
