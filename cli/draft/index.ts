import { stringify } from 'yaml';
import { UsageError } from '../../core/scenario/outcomes.ts';
import { withFiles } from './files.ts';
import { withoutMarkup } from './markup.ts';
import { loosenOutput } from './output.ts';
import { readEntries } from './read.ts';
import { review } from './review.ts';
import { maskSecrets } from './secrets.ts';
import { withoutSessions } from './sessions.ts';
import { stepsText, verifyingCommands } from './write.ts';

export interface Draft {
  text: string;
  /** How many lines of the paste became each. Blank ones are not counted. */
  counts: Record<'command' | 'output' | 'file' | 'prose', number>;
  notes: string[];
}

/** Tidies a pasted transcript into a Markdown spec. It runs nothing and reads no other file. */
export function draftFrom(paste: string, id: string, component: string): Draft {
  if (paste.includes('\0')) throw new UsageError('it is not text.');
  const pasted = readEntries(withoutMarkup(paste));
  if (!pasted.some(({ prompt, text }) => prompt !== undefined && /\b(oc|kubectl|k) /.test(text)))
    throw new UsageError('it has no oc command. Paste each with its prompt and output, as in "$ oc get pods".');
  maskSecrets(pasted);
  const entries = withFiles(withoutSessions(pasted));
  const counts = { command: 0, output: 0, file: 0, prose: 0 };
  for (const { is, prompt, text, output } of entries) {
    if (is !== 'file' || prompt !== undefined)
      counts[is === 'block' ? 'prose' : is] += text.split('\n').filter(Boolean).length;
    counts[is === 'file' ? is : 'output'] += output.filter(Boolean).length;
  }
  loosenOutput(entries);
  review(entries);
  const verifying = verifyingCommands(entries);
  const notes = entries.flatMap(({ line, notes }) => [...new Set(notes)].map((note) => `Line ${line}: ${note}`));
  const frontMatter = { id, title: `The verification of ${id}`, component, draft: notes.length > 0 || undefined };
  return { text: `---\n${stringify(frontMatter)}---\n\n${stepsText(entries, verifying)}\n`, counts, notes };
}
