import type { Command } from '../core/scenario/result.ts';

const headings = { ran: '# ran:', equivalent: '# equivalent of an API call:' } as const;

/** Shell text in which each command says whether it was executed. */
export function commandScript(commands: Command[]): string {
  return commands.map(({ origin, text }) => `${headings[origin]}\n${text.trimEnd()}`).join('\n');
}
