// Finds what belongs together: a file and the command that reads it, a command and its output in a block apart.
import { basename } from 'node:path/posix';
import type { Entry } from './read.ts';
import { scriptOf } from './script.ts';

const shown = /^cat +([\w.~/-]+)$/;

function isManifest({ prompt, text }: Entry): boolean {
  return prompt === undefined && /^(---\n)?(apiVersion|kind):/.test(text);
}

function makeFile(manifest: Entry, name: string, note: string): void {
  Object.assign(manifest, { is: 'file', text: name, output: manifest.text.split('\n') });
  manifest.notes.push(note);
}

export function withFiles(pasted: Entry[]): Entry[] {
  let [command, manifest]: (Entry | undefined)[] = [];
  const entries = pasted.filter((entry) => {
    if (entry.is === 'command') command = entry;
    if (entry.is !== 'block' || entry.prompt !== undefined || command?.output.length !== 0) return true;
    if (isManifest(entry) && !/^cat |-o ?=?yaml/.test(command.text)) return true;
    command.notes.push(`The block at line ${entry.line} was taken for this command's output.`);
    command.output = entry.text.split('\n');
  });

  const scripts = new Map(entries.map((entry) => [entry, scriptOf(entry.is === 'command' ? entry.text : '')]));
  const needed = new Set(
    [...scripts].flatMap(([{ text }, { reads }]) => (shown.test(text) ? [] : reads.map((path) => basename(path)))),
  );
  const there = new Set<string>();
  for (const [entry, { writes }] of scripts) {
    const name = basename(shown.exec(entry.text)?.[1] ?? '');
    if (needed.has(name) && entry.output.length > 0 && !there.has(name))
      Object.assign(entry, { is: 'file', text: name });
    for (const path of entry.is === 'file' ? [name] : writes) there.add(basename(path));
  }
  for (const [entry, { reads, writes }] of scripts) {
    if (isManifest(entry)) manifest = entry;
    for (const path of reads.filter((path) => path.includes('://') || !there.has(basename(path)))) {
      if (manifest && /^[\w.~/-]+$/.test(path)) {
        makeFile(manifest, basename(path), `This was taken for the file ${path}.`);
        there.add(basename(path));
      } else entry.notes.push(`The paste does not show ${path}. Add it as a block with \`file=NAME\`.`);
      manifest = undefined;
    }
    // The check has one folder, and none of the reporter's.
    const paths = new Set([...reads, ...writes].filter((path) => there.has(basename(path))));
    entry.text = entry.text.replace(/[\w.~/-]+/g, (word) => (paths.has(word) ? basename(word) : word));
  }
  for (const entry of entries.filter(isManifest)) {
    const name = `line-${entry.line}.yaml`;
    makeFile(entry, name, `No command reads this. If it is a step, add \`oc apply -f ${name}\`.`);
  }
  return entries;
}
