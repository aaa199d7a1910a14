import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { logTail } from '../lifecycle/log-tail.ts';
import type { Children } from '../lifecycle/processes.ts';
import { canCreate, homeOf } from './cache.ts';
import { findOnPath } from './find.ts';
import type { Pin } from './pins.ts';

export function findConda(env: NodeJS.ProcessEnv): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)).find(Boolean);
}

export async function installFromConda(
  conda: string,
  pin: Pin,
  prefix: string,
  env: NodeJS.ProcessEnv,
  children: Children,
): Promise<void> {
  const logFile = `${prefix}.log`;
  const log = openSync(logFile, 'w');
  const home = homeOf(env);
  const spec = `${pin.name}=${pin.version}`;
  const child = children.spawn(
    conda,
    ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', spec],
    {
      stdio: ['ignore', log, log],
      env: {
        ...env,
        HOME: home && canCreate(home) ? home : path.dirname(prefix),
        CONDA_REGISTER_ENVS: 'false',
        MAMBA_REGISTER_ENVS: 'false',
      },
    },
  );
  closeSync(log);
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (code !== 0)
    throw new Error(`${conda} could not install ${spec} (${signal ?? `exit status ${code}`}):\n${logTail(logFile)}`);
}
