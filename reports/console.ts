import picocolors from 'picocolors';
import type { Plan } from '../helpers/run/plan.ts';
import type { Check } from '../helpers/run/catalog.ts';
import type { CheckResult, RunResult, Status } from '../helpers/scenario/result.ts';
import { conclude } from '../helpers/scenario/verdict.ts';
import { formatDuration } from '../helpers/settings/duration.ts';
import { ConsoleProgress, forTerminal, withoutControls } from './console-progress.ts';
import { isLab, labNotice, lastPassOf } from './run-facts.ts';
import { count } from './text.ts';

// The library's own guess would also colour a CI log.
const colors = picocolors.createColors(
  process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
);
const paints = { passed: colors.green, failed: colors.red, broken: colors.yellow, skipped: colors.dim };

function badge(status: Status): string {
  return paints[status](status.padEnd(7));
}

function indented(text: string, depth: number): string {
  return forTerminal(text).replace(/^/gm, ' '.repeat(depth));
}

function describeCost({ reboots, machines, counted }: Plan): string {
  const amount = (total: number | 'unknown', known: number, unit: string): string =>
    total === 'unknown'
      ? `an unknown number of ${unit}s${known > 0 ? ` (at least ${known})` : ''}`
      : count(total, unit);
  return `${amount(reboots, counted.reboots, 'node reboot')}, ${amount(machines, counted.machines, 'new machine')}`;
}

/** Tells a run as it goes. */
export class RunConsole extends ConsoleProgress {
  planned(plan: Plan): void {
    const running = plan.checks.filter(({ action }) => action === 'run').length;
    this.say(`${running} of ${count(plan.checks.length, 'check')} can run, at a cost of ${describeCost(plan)}.`);
    for (const { bug, reason } of plan.checks.filter(({ action }) => action === 'broken'))
      this.say(`${bug} cannot run. ${reason}`);
  }

  checkBegan({ bug, title }: Check): void {
    this.print(`\n${colors.bold(bug.id)} ${withoutControls(title)}`);
    this.indent = '  ';
  }

  checkEnded({ status, reason, durationMs }: CheckResult): void {
    this.indent = '';
    this.print(
      `  ${badge(status)} ${status === 'skipped' ? forTerminal(reason) : colors.dim(formatDuration(durationMs))}`,
    );
    if (reason && status !== 'skipped') this.print(indented(reason, 4));
  }
}

export function formatPlan(plan: Plan): string {
  const lines = plan.checks.flatMap(({ bug, title, action, reason, cost, notes }) => [
    `${action.padEnd(6)} ${bug} ${withoutControls(title)}`,
    ...[
      reason,
      ...cost.disturbs.map((phrase) => `It ${action === 'run' ? '' : 'otherwise '}${phrase}.`),
      ...notes,
      action === 'run' && cost.reboots === 'unknown'
        ? 'What it reboots or launches is unknown: it neither says disrupts: false nor has needs that count what it disrupts.'
        : '',
    ]
      .filter(Boolean)
      .map((text) => indented(text, 9)),
  ]);
  return [
    '',
    ...plan.warnings.map((warning) => `Warning: ${forTerminal(warning)}`),
    ...lines,
    '',
    `Cost: ${describeCost(plan)}.`,
  ].join('\n');
}

export function formatSummary(run: RunResult, page: string | undefined): string {
  const { bugs, outcome, reasons, exitCode } = conclude(run);
  const width = Math.max(...bugs.map(({ id }) => id.length));
  const lines = bugs.flatMap(({ id, title, status, informing }) => {
    const telling = run.checks.filter((check) => check.bug === id && check.status === status && status !== 'passed');
    const why = telling
      .filter(({ reason }) => !run.problems.includes(reason))
      .map((check) =>
        [`${run.clusters.length > 1 ? `${check.cluster}: ` : ''}${check.reason}`, lastPassOf(check)]
          .filter(Boolean)
          .join('\n'),
      );
    return [
      `${badge(status)} ${id.padEnd(width)} ${withoutControls(title)}${informing ? ' (informing)' : ''}`,
      ...[...new Set(why)].map((text) => indented(text, 10)),
    ];
  });
  const paint = {
    verified: colors.green,
    regression: colors.red,
    inconclusive: colors.yellow,
    interrupted: colors.yellow,
  }[outcome];
  return [
    '',
    ...lines,
    '',
    ...run.warnings.map((warning) => `Warning: ${forTerminal(warning)}`),
    ...(run.clusters.some(isLab) ? [labNotice] : []),
    `${colors.bold(paint(outcome.toUpperCase()))} (exit code ${exitCode}, ${formatDuration(run.durationMs)})`,
    ...reasons.map((reason) => withoutControls(reason).replace(/^/gm, '  ')),
    ...(page ? [`Report: ${page}`] : []),
  ].join('\n');
}
