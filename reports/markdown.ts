import { oneLine, printable } from './text.ts';

/** For use after other text on a line. Escapes no more than it must, since Bugzilla may show the source. */
export function inline(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<~|]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&');
}

/** A code block whose fence is longer than any in the text. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${printable(text).trimEnd()}\n${fence}`;
}
