// The examples of docs/adding-a-bug.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { split } from 'shlex';
import { reverify, root, scratch } from './cli.ts';

const page = readFileSync(join(root, 'docs/adding-a-bug.md'), 'utf8');
const blocks = (language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map((match) => match[1]);

export const [excerpt, polished, ...otherSpecs] = blocks('ts');

/** The arguments of the page's first example of this command. */
export const example = (command: string) =>
  blocks('sh')
    .map((line) => split(line).slice(2))
    .find(([name]) => name === command)!;

/** Saves the page's transcript in an empty folder, and runs its `new` there. */
export async function draft() {
  const cwd = scratch();
  writeFileSync(join(cwd, 'report.txt'), blocks('console')[0]);
  const { exitCode, all } = await reverify(example('new'), { cwd });
  expect(exitCode, all).to.equal(0);
  return { cwd, file: join(cwd, example('run').at(-1)!) };
}
