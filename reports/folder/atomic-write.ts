import { randomBytes } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** What a process killed in the middle of a write leaves behind. */
export const tempFileName = /^\.reverify-[0-9a-f]{16}\.tmp$/;

/** A reader sees the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Buffer): void {
  const temp = join(dirname(path), `.reverify-${randomBytes(8).toString('hex')}.tmp`);
  try {
    writeFileSync(temp, content, { flag: 'wx' });
    renameSync(temp, path);
  } finally {
    rmSync(temp, { force: true });
  }
}
