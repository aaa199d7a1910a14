import type { Command, Findings, StepResult } from '../core/scenario/result.ts';

const headings = { ran: '# ran:', equivalent: '# equivalent of an API call:' } as const;

/** Shell text in which each command says whether it was executed. Output is in comments. */
export function commandScript(commands: Command[]): string {
  return commands
    .flatMap(({ origin, text, output }) => [
      headings[origin],
      text.trimEnd(),
      // A terminal takes a pasted carriage return for the end of a line too.
      ...(output?.split(/\r\n?|\n/).map((line) => `#   ${line}`) ?? []),
    ])
    .join('\n');
}

/** The steps, and between them the commands that were given outside any. The first and last parts are commands. */
export function inOrder<Step extends StepResult>(commands: Command[], steps: Step[]): (Step | Command[])[] {
  const placeOf = ({ atMs = 0 }: Command): number => steps.findLastIndex(({ startMs }) => startMs < atMs);
  const after = (index: number): Command[] => commands.filter((command) => placeOf(command) === index);
  return [after(-1), ...steps.flatMap((step, index) => [step, after(index)])];
}

export function allCommands({ commands, steps }: Findings): Command[] {
  return inOrder(commands, steps).flatMap((part) => (Array.isArray(part) ? part : allCommands(part)));
}
