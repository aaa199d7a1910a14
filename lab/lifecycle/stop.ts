import { existsSync } from 'node:fs';
import path from 'node:path';
import { removeRecordedCgroups } from '../nodes/real/cgroups.ts';
import { releaseDir, stateDir } from './lab-dir.ts';
import { Children, endProcess, isRunning, readRecord } from './processes.ts';

/** A lab is `abandoned` when its supervisor has died and left files, and perhaps programs, behind. */
export function labState(dir: string): 'running' | 'abandoned' | 'absent' {
  const supervisor = readRecord(stateDir(dir, 'supervisor'));
  if (supervisor && isRunning(supervisor)) return 'running';
  return existsSync(stateDir(dir)) ? 'abandoned' : 'absent';
}

/** Safe to repeat. Also cleans up after a supervisor that was killed. */
export async function stopLab(dir: string): Promise<void> {
  const supervisor = readRecord(stateDir(dir, 'supervisor'));
  if (supervisor && !(await endProcess(supervisor, 'SIGTERM', 30_000))) await endProcess(supervisor, 'SIGKILL', 30_000);
  await new Children(stateDir(dir, 'processes')).endAll();
  await removeRecordedCgroups(dir);
  releaseDir(path.resolve(dir));
}
