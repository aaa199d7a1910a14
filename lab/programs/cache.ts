import { constants, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, readRecord, writeRecord } from '../lifecycle/processes.ts';
import { LabUsageError } from '../usage-error.ts';
import { canAccess } from './find.ts';

export function canCreate(folder: string): boolean {
  return existsSync(folder) ? canAccess(folder, constants.W_OK) : canCreate(path.dirname(folder));
}

/** Undefined for a user id with no HOME and no account, as in an OpenShift pod. */
export function homeOf(env: NodeJS.ProcessEnv): string | undefined {
  try {
    return env.HOME || os.homedir();
  } catch {
    return undefined;
  }
}

export function cacheDir(env: NodeJS.ProcessEnv): string {
  if (env.REVERIFY_LAB_CACHE) return path.resolve(env.REVERIFY_LAB_CACHE);
  const home = homeOf(env);
  const caches = env.XDG_CACHE_HOME || (home && path.join(home, '.cache'));
  const usual = caches && path.resolve(caches, 'reverify');
  if (usual && canCreate(usual)) return usual;
  const uid = process.getuid?.();
  const fallback = path.join(os.tmpdir(), `reverify-cache-${uid}`);
  // Anyone could have made this folder, and the lab runs what is in it.
  if (existsSync(fallback) && lstatSync(fallback).uid !== uid) {
    throw new LabUsageError(`${fallback} belongs to another user. Name a folder of yours in REVERIFY_LAB_CACHE.`);
  }
  return fallback;
}

export function removeFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** The scratch folder of this process. It is also its place in the line of those who want to fill the cache. */
export function scratchDir(cache: string): string {
  return path.join(cache, `fetching-${process.pid}`);
}

/** Says whether a live process has a scratch folder, and removes those of dead ones. */
function othersAreFetching(cache: string): boolean {
  let found = false;
  for (const name of readdirSync(cache)) {
    const folder = path.join(cache, name);
    const owner = name.startsWith('fetching-') && readRecord(path.join(folder, 'owner'));
    if (!owner || owner.pid === process.pid) continue;
    if (isRunning(owner)) found = true;
    else removeFolder(folder);
  }
  return found;
}

/** Runs `work` while no other process is filling the cache. */
export async function withCacheLock(cache: string, onWait: () => void, work: () => Promise<void>): Promise<void> {
  const scratch = scratchDir(cache);
  try {
    // Announce, then look: of two who do so at once, at least one sees the other and steps back.
    for (let attempt = 0; ; attempt++) {
      mkdirSync(scratch, { recursive: true, mode: 0o700 });
      writeRecord(path.join(scratch, 'owner'), process.pid);
      if (!othersAreFetching(cache)) break;
      removeFolder(scratch);
      if (attempt === 0) onWait();
      await sleep(100 + Math.random() * 300);
    }
    await work();
  } finally {
    removeFolder(scratch);
  }
}

/** One rename, so that a folder in the cache is always whole. */
export function publish(staged: string, folder: string): void {
  removeFolder(folder);
  renameSync(staged, folder);
}
