import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startLab, type Lab, type LabOptions } from '../lab/index.ts';
import type { RunEvent } from '../reports/console-progress.ts';
import { childRun } from './child-run.ts';
import type { Flags } from './flags.ts';
import type { Interruption } from './signals.ts';

/** Without the variables that could point a run at the user's own cluster. */
export const labEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(KUBECONFIG$|REVERIFY_)/.test(name)),
);

export async function scratchFolder(): Promise<{ path: string } & AsyncDisposable> {
  const path = await mkdtemp(join(tmpdir(), 'reverify-runs-'));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true }) };
}

/** Starts a lab that cannot outlive this process, uses it, and stops it. */
export async function withLab<T>(options: LabOptions, use: (lab: Lab) => Promise<T>): Promise<T> {
  const lab = await startLab({ ...options, tied: true });
  try {
    return await use(lab);
  } finally {
    await lab.stop();
  }
}

/** A run against the lab, which is thrown away. One whose folder is not kept needs no `page`. */
export function runAgainst(
  lab: Lab,
  { page, ...flags }: Flags & { page: boolean },
  interruption: Interruption,
  onLine: (line: string) => void,
  onEvent?: (event: RunEvent) => void,
): Promise<void> {
  const env = { ...labEnvironment, REVERIFY_PAGE: String(page) };
  return childRun({ ...flags, config: lab.settingsFile, disposable: true }, env, interruption, onLine, onEvent);
}
