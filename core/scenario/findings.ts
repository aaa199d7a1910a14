import { now } from './clock.ts';
import { currentLocation } from './location.ts';
import { redactPart } from './redact.ts';
import type { Attachment, Chart, Command, Comparison, StepResult } from './result.ts';
import { here, places } from './scope.ts';

const attachmentLimitChars = 1024 * 1024;

/** A sentence for the report: a measured figure, or a limit of the check. */
export function note(sentence: string): void {
  const { findings, scope } = here();
  scope.signal.throwIfAborted();
  findings.notes.push(sentence);
  scope.progress.say(`  ${sentence}`);
}

export function attach(
  name: string,
  content: string,
  options: Partial<Pick<Attachment, 'mediaType' | 'excerpt'>> = {},
): void {
  const excess = content.length - attachmentLimitChars;
  const kept = excess > 0 ? `[the first ${excess} characters are left out]\n${redactPart(content, excess)}` : content;
  here().findings.attachments.push({ name, content: kept, mediaType: 'text/plain', ...options });
}

/** The chart is kept by reference, so it may go on growing until the check ends. */
export function chart(drawing: Chart): void {
  here().findings.charts.push(drawing);
}

export function recordCommand(origin: Command['origin'], text: string): void {
  const { commands, steps } = here().findings;
  const [last, lastStepMs] = [commands.at(-1), steps.at(-1)?.startMs ?? Infinity];
  const isRepeat = last?.text === text && (steps.length === 0 || (last.atMs ?? 0) > lastStepMs);
  // After the step before it, even within one millisecond.
  if (!isRepeat) commands.push({ origin, text, atMs: steps.length > 0 ? Math.max(now(), lastStepMs + 1) : now() });
}

type Read = () => Partial<Command>;

/** By the step's path, which is one array for all the tries of `eventually`. */
const readsOf = new WeakMap<readonly string[], Map<string, Read>>();
const mostReadsShown = 5;

/** Remembers a read through the API for `showReads`. A later one with the same command replaces it. */
export function recordRead(command: string, read: Read): void {
  const path = places.getStore()?.steps;
  if (!path?.length) return;
  const reads = readsOf.get(path) ?? new Map<string, Read>();
  reads.delete(command);
  const atMs = now();
  readsOf.set(
    path,
    reads.set(command, () => ({ atMs, ...read() })),
  );
}

/** A step that compared, failed or only looked ends with its last reads and what they gave. */
export function showReads(step: StepResult, path: readonly string[]): void {
  const reads = new Map([...(readsOf.get(path) ?? [])].slice(-mostReadsShown));
  const others = step.commands.filter(({ origin, text }) => origin === 'ran' || !reads.has(text));
  if (step.comparisons.length === 0 && step.status !== 'failed' && others.length > 0) return;
  const shown = [...reads].map(([text, read]): Command => ({ origin: 'equivalent', text, ...read() }));
  step.commands = [...others.filter(({ text }) => !shown.some((read) => read.text === text)), ...shown].sort(
    (a, b) => (a.atMs ?? 0) - (b.atMs ?? 0),
  );
}

/** For what reverify reads for its own decisions, which is no part of the step. */
export function withoutReads<T>(work: () => T): T {
  return places.run({ ...here(), steps: [] }, work);
}

export function recordComparison(comparison: Comparison): Comparison {
  const at = comparison.holds ? undefined : currentLocation();
  const located = { ...comparison, ...(at && { at }) };
  const { findings, slips, scope } = here();
  findings.comparisons.push(located);
  for (const held of [slips, scope.slips]) for (const slip of held) if (slip.untilAssertion) held.delete(slip);
  return located;
}
