import { existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { LabUsageError } from '../usage-error.ts';

/** The lab's private files. While this folder exists, the public files beside it are the lab's too. */
export function stateDir(dir: string, ...parts: string[]): string {
  return path.join(dir, '.reverify-lab', ...parts);
}

export function publicFiles(dir: string): Record<'kubeconfig' | 'hubKubeconfig' | 'settingsFile' | 'oc', string> {
  return {
    kubeconfig: path.join(dir, 'kubeconfig'),
    hubKubeconfig: path.join(dir, 'hub-kubeconfig'),
    settingsFile: path.join(dir, 'reverify.yaml'),
    oc: path.join(dir, 'bin', 'oc'),
  };
}

export function claimDir(dir: string): void {
  const inUse = new LabUsageError(`${dir} is in use by a lab. Stop it with: reverify lab down --dir ${dir}`);
  if (existsSync(stateDir(dir))) throw inUse;
  try {
    const foreign = Object.values(publicFiles(dir)).find((file) => lstatSync(file, { throwIfNoEntry: false }));
    if (foreign) throw new Error(`it would overwrite ${foreign}`);
    const bin = path.join(dir, 'bin');
    const missing: string[] = [];
    for (let folder = bin; !existsSync(folder); folder = path.dirname(folder)) missing.push(path.relative(dir, folder));
    mkdirSync(bin, { recursive: true });
    mkdirSync(stateDir(dir), { mode: 0o700 });
    mkdirSync(stateDir(dir, 'processes'));
    writeFileSync(stateDir(dir, 'made-folders'), JSON.stringify(missing));
  } catch (error) {
    if (existsSync(stateDir(dir))) throw inUse;
    throw new LabUsageError(`Cannot keep a lab in ${dir}: ${(error as Error).message}`);
  }
}

/** Removes what the lab wrote, and the folders that it made unless someone else has put files there. */
export function releaseDir(dir: string): void {
  if (!existsSync(stateDir(dir))) return;
  const list = stateDir(dir, 'made-folders');
  const made = existsSync(list) ? (JSON.parse(readFileSync(list, 'utf8')) as string[]) : [];
  for (const file of Object.values(publicFiles(dir))) rmSync(file, { force: true });
  rmSync(stateDir(dir), { recursive: true, force: true, maxRetries: 5 });
  for (const folder of made) {
    try {
      rmdirSync(path.join(dir, folder));
    } catch {
      return;
    }
  }
}
