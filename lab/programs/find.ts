import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

export function canAccess(file: string, mode: number): boolean {
  try {
    accessSync(file, mode);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(name: string, folders: string[]): string | undefined {
  return folders
    .map((folder) => path.resolve(folder, name))
    .find((file) => canAccess(file, constants.X_OK) && statSync(file).isFile());
}

export function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return findProgram(name, (env.PATH ?? '').split(path.delimiter).filter(Boolean));
}
