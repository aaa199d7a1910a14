// The examples of docs/adding-a-bug.md.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { split } from 'shlex';
import { root, scratch } from './cli.ts';

export const blocks = (language: string, page = 'docs/adding-a-bug.md') =>
  new MarkdownIt()
    .parse(readFileSync(join(root, page), 'utf8'), {})
    .filter(({ type, info }) => type === 'fence' && info === language)
    .map(({ content }) => content);

export const markdownSpecs = blocks('markdown');
export const typeScriptSpecs = blocks('ts');

/** The arguments of the page's first example of this command. */
export const example = (command: string) =>
  blocks('sh')
    .map((line) => split(line).slice(2))
    .find(([name]) => name === command)!;

/** Saves a spec in an empty folder, where the page's commands look for it. */
export function saved(text: string) {
  const cwd = scratch();
  const file = join(cwd, example('run').at(-1)!);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return { cwd, file };
}
