// The option `fixedIn`: which builds have a bug's fix.
import { isOlderThan, type Identity } from '../cluster/identity.ts';

const minorOf = (version: string): string => version.split('.', 2).join('.');
const patchOf = (version: string): number => parseInt(version.split('.')[2] ?? '0');

/** A nightly or CI build is numbered 4.N.0, however far its branch has come. */
const branchTip = /^\d+\.\d+\.0-0\.(\w+-)?(nightly|ci|test)\b/;

/** Specs run without a type check, and the number 4.10 would be read as 4.1. */
export function problemWithFixedIn(fixedIn: unknown): string | undefined {
  const entries: unknown[] = [fixedIn].flat();
  const isVersion = (entry: unknown): entry is string =>
    typeof entry === 'string' && /^[1-9]\d*(\.(0|[1-9]\d*)){1,2}$/.test(entry);
  if (entries.length === 0 || !entries.every(isVersion))
    return "fixedIn must be a release in quotes, such as '4.17' or '4.16.9', or a list of them.";
  const twice = entries.map(minorOf).find((minor, index, all) => all.indexOf(minor) < index);
  return twice && `fixedIn has two entries for ${twice}. Keep the first release that has the fix.`;
}

/** A cluster of an unknown release is taken to have the fix, so that the check runs. */
export function lacksFix({ release, version }: Pick<Identity, 'release' | 'version'>, fixedIn: string[]): boolean {
  const own = fixedIn.find((entry) => minorOf(entry) === release);
  if (own) return !branchTip.test(version) && patchOf(version) < patchOf(own);
  return fixedIn.some((entry) => isOlderThan({ release }, minorOf(entry)));
}
