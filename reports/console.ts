import type { Plan } from '../helpers/run/plan.ts';
import type { Check } from '../helpers/run/catalog.ts';
import type { CheckResult } from '../helpers/scenario/result.ts';
import { formatDuration } from '../helpers/settings/duration.ts';
import { ConsoleProgress, forTerminal, withoutControls } from './console-progress.ts';
import { badge, colors, indented } from './paint.ts';
import { count } from './text.ts';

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
