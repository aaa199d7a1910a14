import type { Plan } from '../core/run/plan.ts';
import type { Check } from '../core/run/catalog.ts';
import type { CheckResult } from '../core/scenario/result.ts';
import type { Progress } from '../core/scenario/scope.ts';
import { formatDuration } from '../core/settings/duration.ts';
import { ConsoleProgress, forTerminal, sendToParent, withoutControls } from './console-progress.ts';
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
    if (running > 0) this.say(`That should take ${describeTime(plan)}.`);
    for (const { bug, reason } of plan.checks.filter(({ action }) => action === 'broken'))
      this.say(`${bug} cannot run. ${reason}`);
  }

  show(checks: Check[]): Progress & Disposable {
    const [first] = checks;
    return this.lane(labelOf(checks.map(({ bug }) => bug.id)), checks.length === 1 ? first?.title : undefined);
  }

  checkEnded({ bug, title, status, reason, at, durationMs, round }: CheckResult): void {
    const label = labelOf([bug]);
    const time =
      status === 'skipped'
        ? ''
        : colors.dim(` (${round ? `run ${round.nth} of ${round.of}, ` : ''}${formatDuration(durationMs)})`);
    const why = [reason, at && `at ${at}`].flatMap((text) => (text ? indented(text, 8).replace(/^/gm, label) : []));
    const line = `${colors.bold(label)}${badge(status)} ${withoutControls(title)}${time}`;
    this.print([line, ...why].join('\n'));
    const hasEnded = status === 'skipped' || round?.nth === round?.of;
    sendToParent({ status: hasEnded ? status : undefined, line });
  }
}

function labelOf(bugs: string[]): string {
  return `[${[...new Set(bugs)].join(' ')}] `;
}

function describeTime({ checks, estimateMs, estimatesFromHistory }: Plan): string {
  const running = checks.filter(({ action }) => action === 'run').length;
  const stated = 'the figures in the setting estimates';
  const source =
    estimatesFromHistory === 0
      ? stated
      : `the history${estimatesFromHistory < running ? ` for ${count(estimatesFromHistory, 'check')}, and ${stated} for the rest` : ''}`;
  return `about ${formatDuration(estimateMs)}, by ${source}`;
}

function formatSchedule({ checks }: Plan): string[] {
  const lines = checks
    .filter(({ action }) => action === 'run')
    .toSorted((one, other) => (one.startsAfterMs ?? Number.MAX_VALUE) - (other.startsAfterMs ?? Number.MAX_VALUE))
    .map(({ bug, title, startsAfterMs, estimateMs = 0, beside }) => {
      const start =
        startsAfterMs === undefined ? 'no time' : startsAfterMs === 0 ? 'at once' : formatDuration(startsAfterMs);
      const name = `${bug} ${withoutControls(title)}${beside === 'nothing' ? ' (alone)' : ''}`;
      return `${start.padEnd(9)}${formatDuration(estimateMs).padEnd(9)}${name}`;
    });
  return lines.length > 0 ? ['Starts   Takes', ...lines, ''] : [];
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
    ...formatSchedule(plan),
    `Time: ${describeTime(plan)}.`,
    `Cost: ${describeCost(plan)}.`,
  ].join('\n');
}
