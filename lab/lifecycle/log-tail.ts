import { existsSync, readFileSync } from 'node:fs';

/** The end of a log, for an error message: the file itself goes with the failed lab. */
export function logTail(file: string): string {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : [];
  return lines
    .slice(-12)
    .map((line) => `  ${line.slice(0, 400)}`)
    .join('\n');
}
