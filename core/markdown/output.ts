// Compares what a command printed with the output that a spec shows.
import { diffArrays } from 'diff';
import { closest, distance } from 'fastest-levenshtein';

const anyText = '[..]';
const mostLinesShown = 60;
const longestLineShown = 300;

const squeezed = (line: string): string => line.replace(/\s+/g, ' ').trim();
const isWarning = (line: string): boolean => line.trimStart().startsWith('Warning:');
export const isAnyLines = (line: string): boolean => line.trim() === '...';
export const isBlank = (line: string): boolean => line.trim() === '';

/** The printed lines that count. */
export function linesOf({ stdout, stderr }: { stdout: string; stderr: string }, expected: string[]): string[] {
  const showsWarning = expected.some(isWarning);
  return `${stdout}\n${stderr}`.split('\n').filter((line) => !isBlank(line) && (showsWarning || !isWarning(line)));
}

/** Taking each piece at its first place is always right, so no regular expression has to backtrack. */
export function lineMatches(pattern: string, line: string): boolean {
  const text = ` ${squeezed(line)} `;
  const [first = '', ...rest] = ` ${squeezed(pattern)} `.split(anyText);
  if (rest.length === 0) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const [index, piece] of rest.entries()) {
    if (at < 0) return false;
    // Where [..] stands for nothing, the spaces on its two sides are one.
    const from = piece.startsWith(' ') && text[at - 1] === ' ' ? at - 1 : at;
    const found = text.indexOf(piece, index === rest.length - 1 ? Math.max(from, text.length - piece.length) : from);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0;
}

export function outputMatches(expected: string[], lines: string[]): boolean {
  const groups: string[][] = [[]];
  for (const line of expected) {
    if (isAnyLines(line)) groups.push([]);
    else if (!isBlank(line)) groups.at(-1)?.push(line);
  }
  let at = 0;
  for (const [index, group] of groups.entries()) {
    const latest = lines.length - group.length;
    if (index === groups.length - 1) at = Math.max(at, latest);
    while (at <= latest && !group.every((pattern, offset) => lineMatches(pattern, lines[at + offset] ?? ''))) at++;
    if (at > latest || (index === 0 && at > 0)) return false;
    at += group.length;
  }
  return true;
}

/** An expected line, by its index, that `holds` or is `missing`, or a printed line that is `extra`. */
export type Row = { is: 'holds' | 'missing'; at: number } | { is: 'extra'; line: string };

/** Lines that a `...` stands for have a row only beside a missing line: the one that resembles it, or else all. */
export function align(expected: string[], lines: string[]): Row[] {
  const wanted = expected.map((line, at) => ({ line, at })).filter(({ line }) => !isBlank(line));
  const printed = lines.map((line, at) => ({ line, at }));
  const parts = diffArrays(wanted, printed, {
    comparator: (one, other) => !isAnyLines(one.line) && lineMatches(one.line, other.line),
    timeout: 5000,
  }) ?? [
    { removed: true, added: false, value: wanted },
    { removed: false, added: true, value: printed },
  ];
  const rows: Row[] = [];
  let [next, unmatched, extra] = [0, [] as typeof wanted, [] as string[]];
  const closeGap = (): void => {
    const isOpen = unmatched.some(({ line }) => isAnyLines(line));
    const show = (some: string[]): void => some.forEach((line) => rows.push({ is: 'extra', line }));
    for (const { line, at } of unmatched) {
      rows.push({ is: isAnyLines(line) ? 'holds' : 'missing', at });
      if (!isOpen || isAnyLines(line)) continue;
      const alike = resembling(line, extra);
      show(alike < 0 ? extra.splice(0) : extra.splice(0, alike + 1).slice(-1));
    }
    if (!isOpen) show(extra);
    [unmatched, extra] = [[], []];
  };
  for (const { added, removed, value } of parts) {
    if (added) {
      extra = extra.concat(value.map(({ line }) => line));
      continue;
    }
    const these = wanted.slice(next, (next += value.length));
    if (removed) {
      unmatched = unmatched.concat(these);
      continue;
    }
    closeGap();
    for (const { at } of these) rows.push({ is: 'holds', at });
  }
  closeGap();
  return rows;
}

function resembling(pattern: string, lines: string[]): number {
  const brief = (line: string): string => squeezed(line).slice(0, longestLineShown);
  const [target, candidates] = [brief(pattern.replaceAll(anyText, '')), lines.map(brief)];
  if (candidates.length === 0) return -1;
  const best = closest(target, candidates);
  return distance(target, best) <= Math.max(target.length, best.length) / 2 ? candidates.indexOf(best) : -1;
}

/** With `-` before what the spec shows and `+` before what was printed. Mask the lines first, since they are cut. */
export function diffOf(expected: string[], lines: string[]): string[] {
  const rows = align(expected, lines);
  const isNear = (at: number): boolean => rows.slice(Math.max(0, at - 3), at + 4).some(({ is }) => is !== 'holds');
  const shown = rows.flatMap((row, at) => {
    if (row.is === 'extra') return `+ ${row.line}`;
    return isNear(at) ? `${row.is === 'holds' ? ' ' : '-'} ${expected[row.at]}` : [];
  });
  const left = shown.length - mostLinesShown;
  return [
    ...shown
      .slice(0, mostLinesShown)
      .map((line) => line.slice(0, longestLineShown) + (line[longestLineShown] ? '…' : '')),
    ...(left > 0 ? [`(${left} more lines)`] : []),
  ];
}
