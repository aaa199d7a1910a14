import { redactPart } from './redact.ts';
import type { Attachment, Chart, Command } from './result.ts';
import { here } from './scope.ts';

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
  const { commands } = here().findings;
  if (commands.at(-1)?.text !== text) commands.push({ origin, text });
}
