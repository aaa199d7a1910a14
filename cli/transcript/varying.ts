// What differs from one run or cluster to the next, and so is not held against a command's output.
import type { OcCommand } from './oc-command.ts';
import { carve, type Text } from './text.ts';

/** Kubernetes makes up names from these, so that they spell no words. */
const random = '[bcdfghjklmnpqrstvwxz24-9]';
const suffix = new RegExp(
  String.raw`(?<=[a-z\d]-)(?!https\b)((${random}{6,10}|\d{8,10})-${random}{5}|${random}{8,10}|${random}{5}|\d{8})(?![\w-])`,
  'g',
);
const age = /(?<=^|[\s(])(\d+[smhdy]){1,2}(?=$|[\s)])/g;
const word = { pattern: '\\S+' };

/** Each with the pattern that takes its place. A value that the reporter typed is no accident, and is kept. */
const accidents: [RegExp, string][] = [
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, '[\\w-]+'],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?/g, '[\\d-]+[T ][\\d:.Z+-]+'],
  [/\b[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} [\d:]{8} [+-]\d{4}/g, '.+'],
  [/(?<=^[EIW])\d{4} [\d:.]{15} +\d+|^[A-Z][a-z]{2} [ \d]\d [\d:]{8}/g, '.+'],
  [/\b\d+\.\d+\.\d+-0\.(nightly|ci|okd)[\w.-]*/g, '\\S+'],
  [/\bip(-\d{1,3}){4}(\.[\w.-]*internal)?/g, '[\\w.-]+'],
  [/(?<![\w.])(?!0\.0\.0\.0|127\.0\.0\.1)(\d{1,3}\.){3}\d{1,3}(?!\.?\w)/g, '[\\da-f.:]+'],
  [/\b(?=\d*[a-f])[\da-f]{16,}\b/g, '\\w+'],
  [/(?<=on server ")[^"]+|(?<=^Duration: +)\S+/g, '\\S+'],
  [/(?<=\d:)3\d{4}(?=\/(TCP|UDP|SCTP))|(?<=nodePort"?: ?)\d+/g, '\\d+'],
  [/(?<=(template|revision)-hash"?[=:] ?"?)\w+/g, '\\w+'],
  [suffix, '[\\w-]+'],
];

/** The made-up endings of names in the text. */
export function generatedParts(text: string): string[] {
  return text.match(suffix) ?? [];
}

function cellsOf(line: string): string[] {
  return line.trim().split(/\s{2,}/);
}

function isHeader(line: string): boolean {
  return /^[A-Z][A-Z\d()%/_-]+(\s+[A-Z][A-Z\d()%/_-]*)+$|^\s+Type +Reason +Age /.test(line);
}

export function showsAges(lines: string[]): boolean {
  return lines.some((line) => isHeader(line) && /\b(AGE|Age|SEEN|SINCE|DURATION)\b/.test(line));
}

/** The cells of a row that describe the reporter's cluster: its nodes and its version. */
function clusterCells(command: OcCommand, header: string, row: string): string[] {
  const [titles, cells] = [cellsOf(header), cellsOf(row)];
  const listsNodes = /^(no|nodes?)$/.test(command.positionals.slice(1).join(' '));
  const isOfCluster = (title = ''): boolean => /^(NODE|VERSION)$/.test(title) || (listsNodes && title === 'NAME');
  return cells.filter(
    (cell, at) => (at === 0 || cells.length === titles.length) && isOfCluster(titles[at]) && cell !== '<none>',
  );
}

/** The lines with a pattern for each thing that varies. `holesIn` marks the spec's variables. */
export function steadyLines(
  command: OcCommand,
  lines: string[],
  typed: string,
  holesIn: (line: string) => Text,
): Text[] {
  const isBareTable = command.has('--no-headers') && (command.format ?? 'wide') === 'wide';
  let header = '';
  return lines.map((line) => {
    if (isHeader(line)) header = line;
    let text = holesIn(line);
    const ofCluster = header === line ? [] : clusterCells(command, header, line);
    text = carve(text, /\S+/g, (cell) => (ofCluster.includes(cell) && !typed.includes(cell) ? word : cell));
    if (isBareTable || showsAges([header])) text = carve(text, age, () => word);
    text = carve(text, /(?<=resourceVersion"?: ?")\d+/g, () => ({ pattern: '\\d+' }));
    if (/\.resourceVersion\b/.test(command.format ?? ''))
      text = carve(text, /\b\d{3,}\b/g, () => ({ pattern: '\\d+' }));
    for (const [accident, pattern] of accidents) {
      text = carve(text, accident, (match) => (typed.includes(match) ? match : { pattern }));
    }
    // Columns are as wide as their longest cell.
    if (header || isBareTable) return carve(text, /\s+/g, () => ({ pattern: ' +' }));
    return command.verb === 'describe' ? carve(text, /\s{2,}/g, () => ({ pattern: ' +' })) : text;
  });
}
