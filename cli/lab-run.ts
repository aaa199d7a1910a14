import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { startLab, type Lab, type LabOptions } from '../lab/index.ts';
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

/** An ordinary live run against the lab, in a process of its own. Its result is in its `out` folder. */
export async function runAgainst(
  lab: Lab,
  flags: Pick<Flags, 'bug' | 'component' | 'spec' | 'extraSpec' | 'pool' | 'installer' | 'out'>,
  interruption: Interruption,
  onLine: (line: string) => void,
): Promise<void> {
  interruption.signal.throwIfAborted();
  const args = Object.entries(flags).flatMap(([flag, values]) =>
    [values ?? []]
      .flat()
      .map((value) => `--${flag.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}=${value}`),
  );
  const program = fileURLToPath(new URL('reverify.js', import.meta.url));
  const child = execa(process.execPath, [program, 'run', '--config', lab.settingsFile, '--allow-disruption', ...args], {
    env: labEnvironment,
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    buffer: false,
    // A run that is told to stop takes as long as its cleanup does.
    forceKillAfterDelay: false,
    reject: false,
  });
  const forward = (): boolean => child.kill(interruption.by);
  interruption.signal.addEventListener('abort', forward);
  for await (const line of child.iterable({ from: 'all' })) onLine(line);
  await child;
  interruption.signal.removeEventListener('abort', forward);
}
