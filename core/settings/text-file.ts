import { closeSync, openSync, readSync } from 'node:fs';
import { UsageError } from './usage-error.ts';

/** Counts what arrives, since a pipe or a device has no size to ask for. Its error completes "cannot be read: …". */
export function readLimited(path: string, limitMiB: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= limitMiB * 1024 * 1024;) {
      const count = readSync(file, buffer);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, count)));
      total += count;
    }
    throw new Error(`it is larger than ${limitMiB} MiB`);
  } finally {
    closeSync(file);
  }
}

/** Reads a file that a person saved: UTF-8, or UTF-16 as PowerShell writes it, with or without a UTF-8 BOM. */
export function readTextFile(path: string, what: string, limitMiB: number): string {
  let bytes: Buffer;
  try {
    bytes = readLimited(path, limitMiB);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a folder', EACCES: 'permission denied' }[
      code ?? ''
    ];
    throw new UsageError(`Cannot read the ${what} ${path}: ${cause ?? message}.`);
  }
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new UsageError(`Cannot read the ${what} ${path}: it is not valid ${encoding.toUpperCase()} text.`);
  }
}

/** Names what pasting from a web page or a chat leaves in a file, for a syntax error that would not show it. */
export function pastingHint(text: string): string {
  const lines = text.split('\n');
  const fence = lines.findIndex((line) => line.startsWith('```'));
  const space = lines.findIndex((line) => line.includes('\u00a0'));
  if (fence >= 0) return ` Line ${fence + 1} is a Markdown fence; remove it.`;
  return space >= 0 ? ` Line ${space + 1} has a no-break space; type a plain one.` : '';
}
