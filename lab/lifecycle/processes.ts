import { spawn, spawnSync, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A process id with its start time, because ids are reused. */
interface ProcessRecord {
  pid: number;
  started: string;
}

function startTime(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    return spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim() || undefined;
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    // A zombie's other threads may still be writing files.
    if (fields[0] === 'Z' && fields[17] === '1') return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${fields[19]}`;
  } catch {
    return undefined;
  }
}

export function writeRecord(file: string, pid: number): void {
  writeFileSync(file, JSON.stringify({ pid, started: startTime(pid) ?? '' } satisfies ProcessRecord));
}

export function readRecord(file: string): ProcessRecord | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as ProcessRecord;
  } catch {
    return undefined;
  }
}

export function isRunning(record: ProcessRecord): boolean {
  return startTime(record.pid) === record.started;
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Signals the group that the process leads, if it is still the recorded one. Says whether it ended in time. */
export async function endProcess(record: ProcessRecord, signal: NodeJS.Signals, timeoutMs: number): Promise<boolean> {
  if (isRunning(record)) signalGroup(record.pid, signal);
  const deadline = Date.now() + timeoutMs;
  while (isRunning(record) && Date.now() < deadline) await sleep(20);
  return !isRunning(record);
}

/** The lab's processes, each leading a group and recorded in a folder, so that another process can end them. */
export class Children {
  private ended = false;
  private readonly exits = new Map<number, Promise<unknown>>();

  constructor(private readonly folder: string) {}

  spawn(program: string, args: string[], options: SpawnOptions): ChildProcess {
    if (this.ended) throw new Error('The lab is stopping.');
    const child = spawn(program, args, { ...options, detached: true });
    const { pid } = child;
    if (pid === undefined) return child;
    const file = path.join(this.folder, String(pid));
    writeRecord(file, pid);
    this.exits.set(pid, new Promise((resolve) => child.once('exit', resolve)));
    child.once('exit', () => {
      this.exits.delete(pid);
      signalGroup(pid, 'SIGKILL');
      rmSync(file, { force: true });
    });
    return child;
  }

  async endAll(): Promise<void> {
    this.ended = true;
    // Our own are known even if someone has removed the folder.
    for (const pid of this.exits.keys()) signalGroup(pid, 'SIGKILL');
    const files = existsSync(this.folder) ? readdirSync(this.folder) : [];
    const records = files.flatMap((file) => readRecord(path.join(this.folder, file)) ?? []);
    await Promise.all(
      records.map(async (record) => {
        if (!(await endProcess(record, 'SIGKILL', 30_000))) throw new Error(`Process ${record.pid} will not end.`);
      }),
    );
    // Reap our own, or they linger as zombies under an init that does not.
    await Promise.all(this.exits.values());
  }
}
