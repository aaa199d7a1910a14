// JSON files that say who wrote them, and how they are read back.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { z } from 'zod';
import { messageOf } from '../../core/scenario/outcomes.ts';
import { readLimited } from '../../core/settings/text-file.ts';

const MiB = 1024 * 1024;
export const maxFileBytes = 128 * MiB;

/** Reads only the beginning, since someone else's file may have any size. */
export function isSignedJson(path: string): boolean {
  const head = Buffer.alloc(256);
  const file = openSync(path, 'r');
  try {
    return /^\{\s*"writtenBy":\s*"reverify"/.test(head.toString('utf8', 0, readSync(file, head)));
  } finally {
    closeSync(file);
  }
}

export function signedJson(content: object, indent = 2): string {
  return `${JSON.stringify({ writtenBy: 'reverify', ...content }, null, indent)}\n`;
}

/** What reverify stores is a regular file, so a pipe or a device in its place is refused unread. */
export function readStored(path: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > maxFileBytes) throw new Error(`it is larger than the limit of ${maxFileBytes / MiB} MiB`);
  return readLimited(path, maxFileBytes / MiB);
}

/** `versions` has the schema of each format version. Throws an error whose message completes "cannot be read: …". */
export function readVersioned<T>(path: string, versions: Record<number, z.ZodType<T>>): T {
  const text = readStored(path).toString();
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    // The parser's message would quote a file that may be someone else's.
    throw new Error('it is not valid JSON', { cause });
  }
  const header = z.object({ writtenBy: z.literal('reverify'), formatVersion: z.number() }).safeParse(json);
  if (!header.success) throw new Error('it is not a file of this kind written by reverify');
  const { formatVersion } = header.data;
  const schema = versions[formatVersion];
  if (!schema)
    throw new Error(
      `it has format version ${formatVersion}, and this reverify reads ${Object.keys(versions).join(' and ')}`,
    );
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Error(`it is damaged at ${issue?.path.join('.')}: ${issue?.message ?? messageOf(parsed.error)}`);
}
