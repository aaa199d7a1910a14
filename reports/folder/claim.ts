// Which process is writing to an output folder. A claim is an empty folder whose name says it all, so it cannot be
// half written, and it counts only while that very process lives.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { md5 } from '../text.ts';

export class FolderInUse extends Error {}

const claimName = /^\.reverify-writer-(\d+)-[0-9a-f]{32}$/;
const held = new Set<string>();
process.on('exit', () => held.forEach(releaseFolder));

/** Tells a process from a later one with its id. Empty if it has ended. */
function startOf(pid: number): string {
  if (process.platform !== 'linux') {
    const env = { PATH: process.env.PATH, TZ: 'UTC' };
    return spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env }).stdout ?? '';
  }
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    const [state, startTicks] = [fields[0], fields[19]];
    return state === 'Z' ? '' : `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8')}${startTicks}`;
  } catch {
    return '';
  }
}

function claimOf(pid: number): string {
  return `.reverify-writer-${pid}-${md5(startOf(pid))}`;
}

function remove(path: string): void {
  try {
    rmdirSync(path);
  } catch {
    // A claim that stays is void once its process has ended.
  }
}

/** Throws FolderInUse, with nothing changed, if another process holds the folder. One process may claim it twice. */
export function claimFolder(dir: string): void {
  const own = claimOf(process.pid);
  // Made before looking, so that of two processes that start together at least one sees the other.
  mkdirSync(join(dir, own), { recursive: true });
  held.add(dir);
  const others = readdirSync(dir).flatMap((name) => {
    const pid = claimName.exec(name)?.[1];
    return pid && name !== own ? [{ name, pid: Number(pid) }] : [];
  });
  const holder = others.find(({ name, pid }) => name === claimOf(pid));
  if (holder) {
    releaseFolder(dir);
    throw new FolderInUse(
      `Another reverify, process ${holder.pid}, is writing its reports to ${dir}. Wait for it to end, or choose another folder with --out.`,
    );
  }
  for (const { name } of others) remove(join(dir, name));
}

export function releaseFolder(dir: string): void {
  if (held.delete(dir)) remove(join(dir, claimOf(process.pid)));
}
