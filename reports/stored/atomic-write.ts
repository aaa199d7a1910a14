import { writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

/** What is added to a file's name while it is being written. A killed process leaves it behind. `.1` is a user's copy. */
export const tempSuffix = /\.\d{5,10}$/;

/** A reader sees the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Buffer, { fsync = false } = {}): void {
  // The library's own write would take a short one, as on a full disk, for a success.
  writeFileAtomic.sync(path, '', { fsync, tmpfileCreated: (temp) => writeFileSync(temp, content) });
}
