import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { planLab, type LabOptions, type Plan } from '../options.ts';
import { claimDir, publicFiles, stateDir } from './lab-dir.ts';
import { logTail } from './log-tail.ts';
import { isRunning, readRecord, writeRecord } from './processes.ts';
import { stopLab } from './stop.ts';

export interface Lab {
  dir: string;
  kubeconfig: string;
  hubKubeconfig?: string;
  settingsFile: string;
  oc: string;
  stop(): Promise<void>;
}

export type SupervisorMessage = { progress: string } | { failure: string } | { ready: true };

/** Detached, so that a terminal's Ctrl-C leaves the API up while a run cleans up. */
function spawnSupervisor(plan: Plan): ChildProcess {
  const name = import.meta.url.endsWith('.ts') ? 'supervisor-entry.js' : 'supervisor.js';
  const entry = fileURLToPath(new URL(name, import.meta.url));
  const log = openSync(stateDir(plan.dir, 'lab.log'), 'a');
  const supervisor = spawn(process.execPath, [entry, JSON.stringify(plan)], {
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  if (supervisor.pid) writeRecord(stateDir(plan.dir, 'supervisor'), supervisor.pid);
  return supervisor;
}

async function untilReady(supervisor: ChildProcess, dir: string, { onProgress, signal }: LabOptions): Promise<void> {
  let abort = (): void => {};
  await new Promise<void>((resolve, reject) => {
    const fail = (cause: string): void => reject(new Error(`The lab did not start: ${cause}`));
    abort = () => reject(signal?.reason as Error);
    signal?.addEventListener('abort', abort);
    supervisor.on('error', reject);
    supervisor.on('close', (code, killedBy) =>
      fail(`its supervisor ended (${killedBy ?? code}).\n${logTail(stateDir(dir, 'lab.log'))}`),
    );
    supervisor.on('message', (message: SupervisorMessage) => {
      if ('progress' in message) onProgress?.(message.progress);
      else if ('failure' in message) fail(message.failure);
      else resolve();
    });
  }).finally(() => signal?.removeEventListener('abort', abort));
}

/** Returns when the cluster is ready. */
export async function startLab(options: LabOptions): Promise<Lab> {
  const plan = await planLab(options);
  const { dir } = plan;
  const earlier = readRecord(stateDir(dir, 'supervisor'));
  if (earlier && !isRunning(earlier)) await stopLab(dir);
  options.signal?.throwIfAborted();
  claimDir(dir);
  try {
    const supervisor = spawnSupervisor(plan);
    await untilReady(supervisor, dir, options);
    // The supervisor learns of our death from this channel closing.
    supervisor.channel?.unref();
    supervisor.unref();
    if (plan.tied) supervisor.once('exit', (_, killedBy) => killedBy && void stopLab(dir).catch(console.error));
  } catch (error) {
    await stopLab(dir);
    throw error;
  }
  const { hubKubeconfig, ...files } = publicFiles(dir);
  return { dir, ...files, ...(existsSync(hubKubeconfig) && { hubKubeconfig }), stop: () => stopLab(dir) };
}
