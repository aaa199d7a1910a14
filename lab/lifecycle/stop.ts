import path from 'node:path';
import { removeRecordedCgroups } from '../nodes/real/cgroups.ts';
import { releaseDir, stateDir } from './lab-dir.ts';
import { Children, endProcess, readRecord } from './processes.ts';

/** Safe to repeat. Also cleans up after a supervisor that was killed. */
export async function stopLab(dir: string): Promise<void> {
  const supervisor = readRecord(stateDir(dir, 'supervisor'));
  if (supervisor && !(await endProcess(supervisor, 'SIGTERM', 30_000))) await endProcess(supervisor, 'SIGKILL', 30_000);
  await new Children(stateDir(dir, 'processes')).endAll();
  await removeRecordedCgroups(dir);
  releaseDir(path.resolve(dir));
}
