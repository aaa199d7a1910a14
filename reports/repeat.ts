// What repeats a check: its record without the steps that reverify adds, and with each read once.
import type { CheckResult, Command, Findings } from '../core/scenario/result.ts';
import { inOrder } from './commands.ts';

const readVerb = /^oc (?:--\S+ (?:"[^"]*" )?)*(?:get|describe|logs|wait|explain|auth can-i|adm top) /;

export const isRead = ({ text }: Command): boolean => readVerb.test(text);

/** A deciding step is the one that is meant to catch the bug, or one that failed. It keeps every read, with its output. */
export function toRepeat(check: CheckResult): CheckResult {
  const [everRead, readSinceWrite] = [new Set<string>(), new Set<string>()];
  const isNew = (command: Command): boolean => {
    const { origin, text } = command;
    if (!isRead(command)) {
      readSinceWrite.clear();
      return true;
    }
    // A spec that looks again after a change does so as one of the bug's steps; a helper is only waiting.
    const seen = (origin === 'ran' ? readSinceWrite : everRead).has(text);
    everRead.add(text);
    readSinceWrite.add(text);
    return !seen;
  };
  const prune = <Some extends Findings>(findings: Some, decides: boolean): Some => {
    const kept: Some = { ...findings, commands: [], steps: [] };
    for (const part of inOrder(findings.commands, findings.steps)) {
      if (!Array.isArray(part)) {
        kept.steps.push(prune(part, decides || part.name === check.caughtBy || part.status === 'failed'));
        continue;
      }
      for (const command of part)
        if (isNew(command) || decides) kept.commands.push(decides ? command : { ...command, output: undefined });
    }
    return kept;
  };
  return prune({ ...check, steps: check.steps.filter(({ role }) => role !== 'cleanup' && role !== 'alone') }, false);
}
