// How results look on a console.
import picocolors from 'picocolors';
import type { Status } from '../core/scenario/result.ts';
import { forTerminal } from './console-progress.ts';

// The library's own guess would also colour a CI log.
export const colors = picocolors.createColors(
  process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
);
const paints = { passed: colors.green, failed: colors.red, broken: colors.yellow, skipped: colors.dim };

export function badge(status: Status): string {
  return paints[status](status.padEnd(7));
}

export function indented(text: string, depth: number): string {
  return forTerminal(text).replace(/^/gm, ' '.repeat(depth));
}
