import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { extname } from 'node:path';
import { debugImageMissing } from './cluster/images.ts';
import type { Fault, Operator, Profile } from './extension.ts';

const profilesUrl = new URL('profiles/', import.meta.url);
const operatorsUrl = new URL('operators/', import.meta.url);
/** `.ts`, or `.js` in the build. */
const ending = extname(import.meta.url);

async function defaultExport<T>(url: URL): Promise<T> {
  return ((await import(url.href)) as { default: T }).default;
}

export async function labProfiles(): Promise<string[]> {
  const files = await readdir(profilesUrl);
  return files.flatMap((file) => /^([^.]+)\.[jt]s$/.exec(file)?.[1] ?? []).sort();
}

export function loadProfile(name: string): Promise<Profile> {
  return defaultExport(new URL(`${name}${ending}`, profilesUrl));
}

/** The operators of one profile, or of all, by name. */
export async function loadOperators(profile?: string): Promise<Map<string, Operator>> {
  const operators = new Map<string, Operator>();
  for (const name of (await readdir(operatorsUrl)).sort()) {
    const entry = new URL(`${name}/index${ending}`, operatorsUrl);
    if (!existsSync(entry)) continue;
    const operator = await defaultExport<Operator>(entry);
    if (!profile || operator.profiles === 'all' || operator.profiles.includes(profile)) operators.set(name, operator);
  }
  return operators;
}

export function faultsOf(operators: Iterable<Operator>): Fault[] {
  return [...[...operators].flatMap((operator) => operator.faults ?? []), debugImageMissing];
}

export async function labFaults(): Promise<Fault[]> {
  return faultsOf((await loadOperators()).values());
}
