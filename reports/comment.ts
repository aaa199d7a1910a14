// The comment with which QA closes a bug, or opens a new one for a regression.
import {
  type CheckResult,
  type Command,
  type Comparison,
  type Findings,
  type RunResult,
  type Status,
} from '../core/scenario/result.ts';
import type { BugVerdict } from '../core/scenario/verdict.ts';
import { formatDuration } from '../core/settings/duration.ts';
import { allCommands, commandScript, inOrder } from './commands.ts';
import { foldSteps } from './fold-steps.ts';
import { fenced, inline } from './markdown.ts';
import { isRead, toRepeat } from './repeat.ts';
import {
  attemptsLine,
  buildsOf,
  clusterNamed,
  isLab,
  labNotice,
  permanentChangeLines,
  trendLine,
  withNested,
} from './run-facts.ts';
import { count, formatTime, shorten, webLink } from './text.ts';

/** Jira takes 32,767 characters in a comment, and Bugzilla twice that. */
const maxCommentChars = 30_000;

interface Detail {
  /** How many levels of steps are shown. */
  depth: number;
  /** Of each kind of evidence, in each step. */
  items: number;
  lines: number;
  chars: number;
  /** In each step. */
  commands: number;
  commandChars: number;
}

const everyCommand = { depth: Infinity, commands: Infinity, commandChars: Infinity };

/** Tried in turn until the comment fits. Evidence is cut before any command is. */
const details: Detail[] = [
  { ...everyCommand, items: 12, lines: 60, chars: 3000 },
  { ...everyCommand, items: 4, lines: 15, chars: 1000 },
  { depth: 3, commands: 4, commandChars: 2000, items: 4, lines: 15, chars: 1000 },
  { depth: 1, commands: 2, commandChars: 1000, items: 2, lines: 8, chars: 500 },
  { depth: 0, commands: 1, commandChars: 600, items: 1, lines: 4, chars: 300 },
];

const verdicts: Record<Status, string> = {
  passed: 'Verified',
  failed: 'Failed verification',
  broken: 'Could not be verified',
  skipped: 'Not verified',
};

export function commentFileName(bugId: string): string {
  return `${bugId.replace(/[^\w-]/g, (char) => `%${char.charCodeAt(0).toString(16)}`)}.md`;
}

/** The last line of a comment. It names the file, so that a copy under another name is not taken for ours. */
export function commentSignature(fileName: string): string {
  return `Written by reverify as \`comments/${fileName}\`. The full evidence is in reverify-summary.html.\n`;
}

function trimmed(text: string, detail: Detail): string {
  const lines = text.trimEnd().split('\n');
  const kept = shorten(lines.slice(0, detail.lines).join('\n'), detail.chars);
  return lines.length > detail.lines ? `${kept}\n… ${count(lines.length - detail.lines, 'more line')}` : kept;
}

function comparisonText({ subject, expected, actual, holds }: Comparison, detail: Detail): string {
  return (
    `${holds ? 'ok' : 'MISMATCH'}: ${shorten(subject, detail.chars)}\n` +
    `  expected: ${trimmed(expected, detail)}\n  actual:   ${trimmed(actual, detail)}`
  );
}

/** The comparisons behind a pass or a failure. */
function decisive(check: CheckResult): Comparison[] {
  return withNested(check)
    .flatMap(({ comparisons }) => comparisons)
    .filter(({ holds }) => check.status === (holds ? 'passed' : 'failed'));
}

/** One block of the first few distinct texts. */
function firstFew(texts: string[], detail: Detail): string[] {
  const distinct = [...new Set(texts)];
  const more = distinct.length > detail.items ? [`… and ${distinct.length - detail.items} more`] : [];
  return distinct.length > 0 ? [fenced([...distinct.slice(0, detail.items), ...more].join('\n'))] : [];
}

/** All that is not a command or a step. */
function evidenceBlocks(findings: Findings, detail: Detail): string[] {
  let omitted = 0;
  const some = <T>(all: T[]): T[] => {
    omitted += Math.max(0, all.length - detail.items);
    return all.slice(0, detail.items);
  };
  const comparisons = some(findings.comparisons.toSorted((a, b) => Number(a.holds) - Number(b.holds))).map(
    (comparison) => comparisonText(comparison, detail),
  );
  // The last output is the one that was judged.
  const excerpts = some(findings.attachments.filter(({ excerpt }) => excerpt).reverse()).reverse();
  return [
    ...excerpts.map(({ name, excerpt = '' }) => `${inline(name)}:\n${fenced(trimmed(excerpt, detail))}`),
    ...(comparisons.length > 0 ? [fenced(comparisons.join('\n'))] : []),
    ...some(findings.notes).map((note) => `Note: ${inline(shorten(note, detail.chars))}`),
    ...(omitted > 0 ? [`(${count(omitted, 'more item')} in the report.)`] : []),
  ];
}

/** Commands and steps in the order in which they ran. The commands that fit are added to `shown`. */
function findingBlocks(findings: Findings, parent: number[], detail: Detail, shown: Set<Command>): string[] {
  const { commands, steps } = findings;
  const explained = new Map<Status, number>();
  const parts = inOrder(commands, parent.length < detail.depth ? foldSteps(steps) : []);
  const blocks = parts.flatMap((part): string[] => {
    if (Array.isArray(part)) {
      // A command is shown whole or not at all: half of one is dangerous to paste.
      const fitting = part.filter(({ text }) => text.length <= detail.commandChars).slice(0, detail.commands);
      fitting.forEach((command) => shown.add(command));
      const short = fitting.map((each) => ({ ...each, output: each.output && trimmed(each.output, detail) }));
      return fitting.length > 0 ? [fenced(commandScript(short))] : [];
    }
    if ('folded' in part) return [`(${part.name} in the report.)`];
    const path = [...parent, steps.indexOf(part) + 1];
    const name = inline(shorten(part.name, detail.chars));
    const heading = `Step ${path.join('.')}: ${name} (${part.status}, ${formatDuration(part.durationMs)})`;
    // Among very many steps, one a node, the evidence of two stands for the rest.
    explained.set(part.status, (explained.get(part.status) ?? 0) + 1);
    if (parent.length > 0 && steps.length > 15 && (explained.get(part.status) ?? 0) > 2) return [heading];
    return [heading, ...findingBlocks(part, path, detail, shown)];
  });
  return [...blocks, ...evidenceBlocks(findings, detail)];
}

function recordBlocks(check: CheckResult, detail: Detail): string[] {
  const [record, shown] = [toRepeat(check), new Set<Command>()];
  const blocks = findingBlocks(record, [], detail, shown);
  const missing = allCommands(record).filter((command) => !shown.has(command) && !isRead(command));
  const warning = `**Left out here: ${count(missing.length, 'command')}. To repeat the check, use "All commands" in the report.**`;
  return missing.length > 0 ? [warning, ...blocks] : blocks;
}

/** Under the headings of a new bug. */
function regressionBlocks(check: CheckResult, detail: Detail): string[] {
  const mismatches = decisive(check);
  const side = (key: 'expected' | 'actual'): string[] =>
    mismatches.map((each) => `${shorten(each.subject, detail.chars)}: ${trimmed(each[key], detail)}`);
  const place =
    check.stoppedIn.length > 0 ? [`In step: ${inline(shorten(check.stoppedIn.join(' > '), detail.chars))}`] : [];
  return [
    '**Steps to reproduce**',
    ...recordBlocks(check, detail),
    '**Actual results**',
    ...place,
    ...firstFew([trimmed(check.reason, detail), ...side('actual')], detail),
    '**Expected results**',
    `The check passes: ${inline(check.title)}.`,
    ...firstFew(side('expected'), detail),
  ];
}

function checkBlocks(check: CheckResult, run: RunResult, detail: Detail): string[] {
  const { name, platform, version } = clusterNamed(run, check.cluster);
  const took = check.status === 'skipped' ? '' : `, in ${formatDuration(check.durationMs)}`;
  const said = [attemptsLine(check), trendLine(check), check.lastPass].flatMap((line) => (line ? [inline(line)] : []));
  return [
    `### ${inline(check.title)}: ${check.status}`,
    [`On ${inline(name)} (${inline(platform)}), build ${inline(version)}${took}.`, ...said].join(' '),
    ...(check.status === 'failed'
      ? regressionBlocks(check, detail)
      : [...(check.reason ? [fenced(trimmed(check.reason, detail))] : []), ...recordBlocks(check, detail)]),
  ];
}

/** Expected beside actual, or the reason where nothing was compared. */
function groundsOf(check: CheckResult, detail: Detail): string[] {
  const compared = decisive(check).map((comparison) => comparisonText(comparison, detail));
  return compared.length > 0 || !check.reason ? compared : [trimmed(check.reason, detail)];
}

function openingBlocks(bug: BugVerdict, checks: CheckResult[], run: RunResult, detail: Detail): string[] {
  // The headline names only the builds on which the verdict was reached.
  const deciding = checks.filter(({ status }) => status === bug.status);
  const builds = buildsOf({ ...run, clusters: deciding.map((check) => clusterNamed(run, check.cluster)) });
  const link = webLink(bug.link);
  return [
    `## ${inline(bug.id)}: ${inline(bug.title)}`,
    `**${verdicts[bug.status]}** on ${builds.length > 0 ? `build ${inline(builds.join(', '))}` : 'an unknown build'}, ` +
      `${formatTime(run.startMs)}.${deciding.some(({ flaky }) => flaky) ? ' It passed in another attempt, so it is flaky.' : ''}`,
    ...firstFew(
      deciding.flatMap((check) => groundsOf(check, detail)),
      detail,
    ),
    ...(checks.some((check) => isLab(clusterNamed(run, check.cluster))) ? [`**${labNotice}**`] : []),
    ...firstFew(
      permanentChangeLines(run).map((line) => trimmed(line, detail)),
      detail,
    ),
    `Component: ${inline(bug.component)}.${link ? ` Bug: <${link}>` : ''}`,
    ...(bug.informing ? [`Informing until ${inline(bug.informing.until)}: ${inline(bug.informing.link)}`] : []),
  ];
}

export function bugComment(bug: BugVerdict, run: RunResult): string {
  const gravity: Status[] = ['failed', 'broken', 'passed', 'skipped'];
  const checks = run.checks
    .filter((check) => check.bug === bug.id)
    .sort((a, b) => gravity.indexOf(a.status) - gravity.indexOf(b.status));
  const signature = commentSignature(commentFileName(bug.id));
  const cut = '(The rest does not fit in a comment.)';
  const roomChars = maxCommentChars - signature.length - cut.length - 4;

  let blocks: string[] = [];
  for (const detail of details) {
    blocks = openingBlocks(bug, checks, run, detail);
    // A merge may hold a check hundreds of times, and only the first few can fit.
    for (const check of checks) {
      if (blocks.join('\n\n').length > roomChars) break;
      blocks.push(...checkBlocks(check, run, detail));
    }
    if (blocks.join('\n\n').length <= roomChars) return [...blocks, signature].join('\n\n');
  }
  let usedChars = 0;
  return [...blocks.filter((block) => (usedChars += block.length + 2) <= roomChars), cut, signature].join('\n\n');
}
