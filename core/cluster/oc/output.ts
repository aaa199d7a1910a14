import { attach } from '../../scenario/findings.ts';
import { redact, redactPart } from '../../scenario/redact.ts';
import type { OcResult } from '../connection/oc.ts';
import { withoutSecretValues } from './secrets.ts';

const excerptLines = 15;
const longestLine = 300;
/** Of a long output, the excerpt is taken from this much of each end. */
const endChars = 16_000;

/** Attaches what a command printed, and returns its trimmed form. */
export function attachOutput(args: string[], { stdout, stderr, exitCode }: OcResult): string {
  const output = [withoutSecretValues(stdout), stderr, exitCode ? `(exit code ${exitCode})` : '']
    .filter(Boolean)
    .join('\n');
  const excerpt = excerptOf(output);
  const words = args.filter((word) => /^[a-z][\w./-]*$/.test(word)).slice(0, 3);
  if (output) attach(`Output of oc ${words.join(' ')}`, output, { excerpt });
  return excerpt;
}

function excerptOf(output: string): string {
  const ends =
    output.length > 2 * endChars
      ? `${redactPart(output, 0, endChars)}\n…\n${redactPart(output, output.length - endChars)}`
      : redact(output);
  const lines = ends.split('\n').map((line) => (line.length > longestLine ? `${line.slice(0, longestLine)}…` : line));
  // Errors come last.
  const kept =
    lines.length > excerptLines ? lines.toSpliced(excerptLines - 5, lines.length - excerptLines + 1, '…') : lines;
  return kept.join('\n');
}
