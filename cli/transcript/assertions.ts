// The chai assertions that hold a command to what the transcript recorded.
import { lineLiteral, textLiteral } from './literals.ts';
import type { Replay } from './steps.ts';
import { hasPattern, type Text } from './text.ts';

/** Blank lines and trailing spaces do not survive pasting. */
const splitLines = String.raw`const lines = stdout.trim().split(/\s*\n/);`;

export function assertionsFor({ command, exitCode, stdout, inAnyOrder, stderr, somewhere }: Replay): string[] {
  // Newer releases of oc add where the object was.
  const output = command.verb === 'delete' ? stdout?.map(withOptionalNamespace) : stdout;
  return [
    `expect(exitCode, stderr || 'exit status').to.equal(${exitCode});`,
    ...(output ? onOutput(output, inAnyOrder) : []),
    ...stderr.map((line) => `expect(stderr, 'stderr').to.${hasLine(line)};`),
    ...somewhere.map((line) => `expect(\`\${stdout}\\n\${stderr}\`, 'output').to.match(${lineLiteral(line, 'm')});`),
  ];
}

function withOptionalNamespace(line: Text): Text {
  const last = line.at(-1);
  const [, kept] = typeof last === 'string' ? (/^(.*" deleted)( from \S+ namespace| from )?$/s.exec(last) ?? []) : [];
  const from = line.findIndex((part) => typeof part === 'string' && part.endsWith('" deleted from '));
  const start = from < 0 ? kept && line.with(-1, kept) : [...line.slice(0, from), (line[from] as string).slice(0, -6)];
  return start ? [...start, { pattern: '( from .*)?' }] : line;
}

function hasLine(line: Text): string {
  return hasPattern(line) ? `match(${lineLiteral(line, 'm')})` : `include(${textLiteral(line)})`;
}

function isLine(line: Text): string {
  return hasPattern(line) ? `match(${lineLiteral(line)})` : `equal(${textLiteral(line)})`;
}

function withoutIndent([first = '', ...rest]: Text): Text {
  if (typeof first === 'string') return [first.trimStart(), ...rest];
  return 'pattern' in first && first.pattern === ' +' ? rest : [first, ...rest];
}

function onOutput([first = [], ...rest]: Text[], inAnyOrder: boolean): string[] {
  if (rest.length === 0) return [`expect(stdout.trim(), 'output').to.${isLine(withoutIndent(first))};`];
  const lines = [withoutIndent(first), ...rest];
  if (!lines.some(hasPattern)) {
    const literals = lines.map(textLiteral);
    const short = `expect(lines, 'output').to.deep.equal([${literals.join(', ')}]);`;
    if (short.length <= 110) return [splitLines, short];
    return [splitLines, "expect(lines, 'output').to.deep.equal([", ...literals.map((line) => `  ${line},`), ']);'];
  }
  const count = `expect(lines, 'output').to.have.length(${lines.length});`;
  if (!inAnyOrder) {
    return [
      splitLines,
      count,
      ...lines.map((line, at) => `expect(lines[${at}], 'line ${at + 1}').to.${isLine(line)};`),
    ];
  }
  const patterns = lines.map((line) => lineLiteral(line, 'gm'));
  const counted = [...new Set(patterns)].map((pattern) => {
    const times = patterns.filter((other) => other === pattern).length;
    const subject = `'lines like line ${patterns.indexOf(pattern) + 1}'`;
    return `expect(stdout.match(${pattern}) ?? [], ${subject}).to.have.length(${times});`;
  });
  return [splitLines, count, ...counted];
}
