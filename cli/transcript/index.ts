import { UsageError } from '../../core/scenario/outcomes.ts';
import { actionsOf } from './actions.ts';
import { readTranscript } from './read.ts';
import { specSource } from './spec.ts';
import { stepsOf } from './steps.ts';

export interface Translation {
  source: string;
  replayed: number;
  untranslated: { line: number; reason: string }[];
}

/** Turns a pasted shell transcript into the source of a spec. It runs nothing and reads no other file. */
export function translate(id: string, component: string, transcript: string): Translation {
  if (transcript.includes('\0')) throw new UsageError('it is not text.');
  const steps = stepsOf(actionsOf(readTranscript(transcript)));
  const replayed = steps.filter(({ is }) => is === 'replay').length;
  const marked = steps.filter((step) => step.is === 'untranslated');
  const typed = marked.flatMap(({ sources }) => sources[0].typed).join('\n');
  if (replayed === 0 && !/\b(oc|kubectl) /.test(typed)) {
    throw new UsageError(
      'it has no oc command to replay. Paste each with its prompt and output, as in "$ oc get pods".',
    );
  }
  const untranslated = marked.map(({ sources, reason }) => ({ line: sources[0].line, reason }));
  return { source: specSource(id, component, steps), replayed, untranslated };
}
