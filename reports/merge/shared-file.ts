// Adding to a file that others add to at the same moment, also from another container. No lock is taken, so nobody
// waits and a killed writer blocks nobody: each puts its addition beside the file, and writes the file with all that
// lie there until no new one has come. Whoever writes last has then seen every one.
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeAtomically } from '../folder/atomic-write.ts';

/** A save takes seconds at most, so a writer that began this long ago has died. */
const longestSaveMs = 15 * 60_000;

/** `rewrite` reads the file and returns its new content. It may be given an addition that the file has already. */
export function addToSharedFile(path: string, addition: string, rewrite: (additions: string[]) => string): void {
  const folder = dirname(path);
  const prefix = `.${basename(path)}.reverify-`;
  const beside = (suffix: string): string[] =>
    readdirSync(folder)
      .filter((name) => name.startsWith(prefix) && name.endsWith(suffix))
      .sort()
      .map((name) => join(folder, name));
  const own = join(folder, `${prefix}${Date.now()}-${randomBytes(8).toString('hex')}`);

  mkdirSync(folder, { recursive: true });
  writeFileSync(`${own}.writer`, '');
  try {
    writeAtomically(`${own}.addition`, addition);
    for (let written: string[] = [], waiting = beside('.addition'); waiting.some((file) => !written.includes(file));) {
      writeAtomically(path, rewrite(waiting.flatMap(contentIfThere)));
      [written, waiting] = [waiting, beside('.addition')];
    }
  } finally {
    rmSync(`${own}.writer`, { force: true });
  }

  // In this order: an addition whose writer has gone by the second listing is in the file.
  const [additions, writers] = [beside('.addition'), beside('.writer')];
  const isAlive = (file: string): boolean =>
    Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < longestSaveMs;
  if (!writers.some(isAlive)) for (const file of [...additions, ...writers]) rmSync(file, { force: true });
}

/** One that has been cleared away is in the file. */
function contentIfThere(path: string): string[] {
  try {
    return [readFileSync(path, 'utf8')];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}
