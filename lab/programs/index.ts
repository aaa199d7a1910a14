import path from 'node:path';
import { execa } from 'execa';
import type { Host } from '../lifecycle/host.ts';
import { LabUsageError } from '../usage-error.ts';
import { cacheDir, canCreate, publish, removeFolder, scratchDir, withCacheLock } from './cache.ts';
import { findConda, installFromConda } from './conda.ts';
import { installFromReleases } from './download.ts';
import { findProgram } from './find.ts';
import { pinsOf, type Pin, type ProgramName } from './pins.ts';

/** Where each program is. The kubelet may be missing from a folder of the user's. */
export type Programs = Record<Exclude<ProgramName, 'kubelet'>, string> & { kubelet?: string };

const fetchAllowedMs = 60 * 60_000;

function cachedAt(pin: Pin, env: NodeJS.ProcessEnv): string {
  return path.join(cacheDir(env), `${pin.name}-${pin.version}-${process.platform}-${process.arch}`);
}

function foldersIn(given: string, kubernetes: string): string[] {
  return [path.join(given, kubernetes), given];
}

function foldersFor(pin: Pin, kubernetes: string, env: NodeJS.ProcessEnv): string[] {
  const given = env.REVERIFY_LAB_PROGRAMS;
  return given ? foldersIn(given, kubernetes) : [path.join(cachedAt(pin, env), 'bin')];
}

function missingFrom(folders: string[], pin: Pin): ProgramName[] {
  return pin.programs.filter((name) => name !== 'kubelet' && !findProgram(name, folders));
}

/** The cause, then every other way to supply the programs. */
function withAdvice(cause: string, kubernetes: string, env: NodeJS.ProcessEnv): string {
  const wanted = pinsOf(kubernetes).map(
    ({ programs, version }) => `${programs.filter((name) => name !== 'kubelet').join(', ')} ${version}`,
  );
  const conda = findConda(env);
  const downloads = process.platform === 'linux';
  const fetching = [
    'Set REVERIFY_LAB_CACHE to a folder that you can write to, or to a copy of the cache of another machine.',
    !conda && 'Put micromamba, mamba or conda on the PATH, to install them from conda-forge.',
    downloads && conda && `Take ${path.basename(conda)} off the PATH, to download the makers' releases.`,
    downloads && "Set REVERIFY_LAB_MIRROR to a mirror of the makers' releases, used when no conda is on the PATH.",
  ];
  const ways = env.REVERIFY_LAB_PROGRAMS
    ? [`Add what it lacks. The lab uses ${wanted.join('; ')}.`, 'Unset REVERIFY_LAB_PROGRAMS, to have them fetched.']
    : [`Set REVERIFY_LAB_PROGRAMS to a folder with ${wanted.join('; ')}.`, ...fetching.filter(Boolean)];
  return [cause, 'To supply the programs:', ...ways.map((way) => `  - ${way}`)].join('\n');
}

/** Throws unless the programs are at hand or can be fetched. Changes nothing. */
export function checkProgramSource(kubernetes: string, env: NodeJS.ProcessEnv): void {
  if (process.platform === 'win32') throw new LabUsageError('The lab does not run on Windows. Use WSL.');
  const missing = pinsOf(kubernetes)
    .flatMap((pin) => missingFrom(foldersFor(pin, kubernetes, env), pin))
    .join(', ');
  if (!missing) return;
  const refuse = (cause: string): never => {
    throw new LabUsageError(withAdvice(cause, kubernetes, env));
  };
  if (env.REVERIFY_LAB_PROGRAMS)
    refuse(`REVERIFY_LAB_PROGRAMS names ${env.REVERIFY_LAB_PROGRAMS}, which lacks ${missing}.`);
  if (!canCreate(cacheDir(env))) refuse(`Cannot write to the program cache ${cacheDir(env)}.`);
  if (process.platform !== 'linux' && !findConda(env))
    refuse(`The lab needs ${missing}, and downloads them only for Linux.`);
}

/** A folder of the user's may hold any release, and a proof must not credit its result to another. */
export async function checkProgramVersions(kubernetes: string, env: NodeJS.ProcessEnv): Promise<void> {
  const given = env.REVERIFY_LAB_PROGRAMS;
  if (!given) return;
  for (const name of ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler']) {
    const program = findProgram(name, foldersIn(given, kubernetes)) ?? name;
    const { stdout } = await execa(program, ['--version'], { reject: false, timeout: 30_000 });
    const found = /\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? 'of no known version';
    if (found === kubernetes) continue;
    throw new LabUsageError(
      `${program} is ${found}, not ${kubernetes}. Put that release in ${path.join(given, kubernetes)}, or unset REVERIFY_LAB_PROGRAMS to have it fetched.`,
    );
  }
}

/** Only real nodes need it, so a folder of the user's may be without. */
export function checkKubeletSource(kubernetes: string, env: NodeJS.ProcessEnv): void {
  const given = env.REVERIFY_LAB_PROGRAMS;
  if (!given || pinsOf(kubernetes).some((pin) => findProgram('kubelet', foldersFor(pin, kubernetes, env)))) return;
  throw new LabUsageError(`REVERIFY_LAB_PROGRAMS names ${given}, which lacks kubelet.`);
}

async function fetchPin(pin: Pin, env: NodeJS.ProcessEnv, host: Host): Promise<void> {
  const staged = path.join(scratchDir(cacheDir(env)), pin.name);
  const conda = findConda(env);
  const source = conda ? `conda-forge with ${path.basename(conda)}` : "its maker's releases";
  host.progress(`Fetching ${pin.name} ${pin.version} from ${source} into ${cacheDir(env)}`, fetchAllowedMs);
  if (conda) await installFromConda(conda, pin, staged, env, host.children);
  else await installFromReleases(pin, staged, env.REVERIFY_LAB_MIRROR, host.progress);
  const missing = missingFrom([path.join(staged, 'bin')], pin);
  if (missing.length > 0) throw new Error(`${pin.name} ${pin.version} came without ${missing.join(', ')}.`);
  publish(staged, cachedAt(pin, env));
}

export async function obtainPrograms(kubernetes: string, env: NodeJS.ProcessEnv, host: Host): Promise<Programs> {
  checkProgramSource(kubernetes, env);
  const pins = pinsOf(kubernetes);
  const lacking = (): Pin[] => pins.filter((pin) => missingFrom(foldersFor(pin, kubernetes, env), pin).length > 0);
  if (lacking().length > 0) {
    const cache = cacheDir(env);
    const onExit = (): void => removeFolder(scratchDir(cache));
    process.once('exit', onExit);
    await withCacheLock(
      cache,
      () => host.progress('Waiting for another lab to fetch the programs', fetchAllowedMs),
      async () => {
        for (const pin of lacking()) await fetchPin(pin, env, host);
      },
    )
      .catch((error: Error) => {
        throw new Error(withAdvice(error.message, kubernetes, env), { cause: error });
      })
      .finally(() => process.off('exit', onExit));
  }
  const found = pins.flatMap((pin) =>
    pin.programs.map((name) => [name, findProgram(name, foldersFor(pin, kubernetes, env))]),
  );
  return Object.fromEntries(found) as Programs;
}
