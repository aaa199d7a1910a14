// Which files of an output folder are reverify's. Each says so by its name or its content, so there is no list that a
// killed run could leave incomplete, or that a copy of the folder could lose.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../core/scenario/outcomes.ts';
import { allureFileName } from '../allure/files.ts';
import { commentSignature } from '../comment.ts';
import { ReportUsageError } from '../errors.ts';
import { tempSuffix } from '../stored/atomic-write.ts';
import { FolderInUse, lockFolder } from './lock.ts';
import { isSignedJson, maxFileBytes } from '../stored/signed-json.ts';

/** In the order of removal: a verdict is the first thing to go. */
export const fileNames = {
  verdict: 'verdict.json',
  run: 'run.json',
  junit: 'junit_reverify.xml',
  page: 'reverify-summary.html',
} as const;
export const folderNames = { allure: 'allure-results', comments: 'comments' } as const;

function isOwn(dir: string, file: string): boolean {
  const path = join(dir, file);
  const name = basename(file);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  const written = file.replace(tempSuffix, '');
  if (written === fileNames.junit || written === fileNames.page) return true;
  if (written === fileNames.verdict || written === fileNames.run) return isSignedJson(path);
  if (dirname(file) === folderNames.allure) return allureFileName.test(basename(written));
  if (dirname(file) !== folderNames.comments || !name.endsWith('.md') || stats.size > maxFileBytes) return false;
  try {
    return readFileSync(path, 'utf8').endsWith(commentSignature(name));
  } catch {
    return false; // We could read what we wrote.
  }
}

/** Throws if writing this file would destroy someone else's. */
export function assertReplaceable(dir: string, file: string): void {
  const path = join(dir, file);
  if (lstatSync(path, { throwIfNoEntry: false }) && !isOwn(dir, file)) {
    throw new ReportUsageError(`${path} was not written by reverify; move it, or choose another output folder.`);
  }
}

/** Locks the folder, and leaves it without the files of an earlier run. Removes nothing unless all of it can be used. */
export async function prepareFolder(dir: string): Promise<void> {
  try {
    const folders = ['.', ...Object.values(folderNames)];
    const existing = folders.filter((folder) => existsSync(join(dir, folder)));
    for (const path of existing.map((folder) => join(dir, folder))) {
      if (!existsSync(`${path}/`)) throw new Error(`${path} is a file, not a folder`);
      accessSync(path, constants.W_OK | constants.X_OK);
    }
    for (const file of Object.values(fileNames)) assertReplaceable(dir, file);
    await lockFolder(dir);
    for (const folder of folders) mkdirSync(join(dir, folder), { recursive: true });
    const found = folders.flatMap((folder) => readdirSync(join(dir, folder)).map((name) => join(folder, name)));
    for (const file of [...Object.values(fileNames), ...found]) if (isOwn(dir, file)) rmSync(join(dir, file));
  } catch (cause) {
    if (cause instanceof ReportUsageError || cause instanceof FolderInUse) throw cause;
    throw new ReportUsageError(`Cannot write reports to ${dir}: ${messageOf(cause)}`, { cause });
  }
}
