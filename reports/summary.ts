// The last thing that a run or a merge prints.
import type { RunResult } from '../helpers/scenario/result.ts';
import { conclude } from '../helpers/scenario/verdict.ts';
import { formatDuration } from '../helpers/settings/duration.ts';
import { forTerminal, withoutControls } from './console-progress.ts';
import { badge, colors, indented } from './paint.ts';
import { isLab, labNotice, lastPassOf } from './run-facts.ts';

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
