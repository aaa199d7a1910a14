// What repeats a check: its record without the steps that reverify adds, and with each read once.
import type { Attachment, CheckResult, Command, Findings, StepResult } from '../core/scenario/result.ts';
import { allCommands, inOrder } from './commands.ts';

const readVerb = /^oc (?:--\S+ (?:"[^"]*" )?)*(?:get|describe|logs|wait|explain|auth can-i|adm top) /;

const longestWholeOutput = 1500;

export const isRead = ({ text }: Command): boolean => readVerb.test(text);

/** The step that is meant to catch the bug, or one that failed. If it has no command, also the last step before that has. */
function decidingAmong(steps: StepResult[], caughtBy?: string): StepResult[] {
  return steps.flatMap((step, index) => {
    if (step.name !== caughtBy && step.status !== 'failed') return [];
    return [step, steps.slice(0, index + 1).findLast((each) => allCommands(each).length > 0) ?? step];
  });
}

function wholeIfShort(attachment: Attachment): Attachment {
  const { excerpt, content } = attachment;
  return excerpt && content.length <= longestWholeOutput ? { ...attachment, excerpt: content } : attachment;
}

/** A deciding step keeps every read, with its output. */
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
    const deciding = decidingAmong(findings.steps, check.caughtBy);
    if (decides && findings.commands.some(({ origin }) => origin === 'ran'))
      kept.attachments = findings.attachments.map(wholeIfShort);
    for (const part of inOrder(findings.commands, findings.steps)) {
      if (!Array.isArray(part)) {
        kept.steps.push(prune(part, decides || deciding.includes(part)));
        continue;
      }
      for (const command of part)
        if (isNew(command) || decides) kept.commands.push(decides ? command : { ...command, output: undefined });
    }
    return kept;
  };
  return prune({ ...check, steps: check.steps.filter(({ role }) => role !== 'cleanup' && role !== 'alone') }, false);
}
