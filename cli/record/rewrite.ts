// Puts recorded output into a spec's file, and leaves every other byte as it is.
import type { SpecCommand } from '../../core/markdown/parse.ts';

export function withChanges(text: string, changes: Map<SpecCommand, SpecCommand>): string {
  let lines = text.split('\n');
  for (const [written, { output, exitCode }] of [...changes].sort(([one], [other]) => other.line - one.line)) {
    // A block may be in a list or a quote.
    const [margin] = /^[\s>]*/.exec(lines[written.line - 1] ?? '') ?? [''];
    const added = [...output, ...(exitCode === undefined ? [] : [`[${exitCode}]`])].map((line) => margin + line);
    const start = written.line - 1 + written.text.split('\n').length;
    lines = lines.slice(0, start).concat(added, lines.slice(written.lastLine));
  }
  return lines.join('\n');
}

/** With the encoding, byte order mark and line ends of the original. */
export function savedLike(original: Buffer, text: string): Buffer {
  const mark = ['efbbbf', 'fffe', 'feff'].find((hex) => original.toString('hex', 0, 3).startsWith(hex));
  const [lineEnd = '\n'] = /\r\n?|\n/.exec(original.toString('latin1').replaceAll('\0', '')) ?? [];
  const bytes = Buffer.from(
    (mark ? '\ufeff' : '') + text.replaceAll('\n', lineEnd),
    mark?.length === 4 ? 'utf16le' : 'utf8',
  );
  return mark === 'feff' ? bytes.swap16() : bytes;
}
