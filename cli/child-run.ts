import { execa } from 'execa';
import type { Flags } from './flags.ts';
import { packagePath } from './package-path.ts';
import type { Interruption } from './signals.ts';

/** An ordinary live run, in a process of its own. Its result is in its `out` folder. */
export async function childRun(
  flags: Flags,
  env: NodeJS.ProcessEnv,
  interruption: Interruption,
  onLine: (line: string) => void,
): Promise<void> {
  interruption.signal.throwIfAborted();
  const args = (Object.entries(flags) as [string, Flags[keyof Flags]][]).flatMap(([key, values]) => {
    const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    if (typeof values === 'boolean') return values ? [flag] : [];
    return [values ?? []].flat().map((value) => `${flag}=${value}`);
  });
  const program = packagePath('cli/reverify.js');
  const child = execa(process.execPath, [program, 'run', ...args], {
    env,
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
