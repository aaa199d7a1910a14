import { readFileSync } from 'node:fs';

/** A script or style sheet of the page. */
export function browserFile(name: string): string {
  return readFileSync(new URL(`browser/${name}`, import.meta.url), 'utf8');
}
