// What a reader of a bug needs of a check's record: no cleanup, and each read once.
import type { Command, Findings } from '../core/scenario/result.ts';

const readVerb = /^oc (?:--\S+ (?:"[^"]*" )?)*(?:get|describe|logs|wait|explain|auth can-i|adm top) /;

export function worthTelling<T extends Findings>(check: T): T {
  const [everRead, readSinceWrite] = [new Set<string>(), new Set<string>()];
  const isNews = ({ origin, text }: Command): boolean => {
    if (!readVerb.test(text)) {
      readSinceWrite.clear();
      return true;
    }
    // A spec that looks again after a change does so as one of the bug's steps; a helper is only waiting.
    const seen = (origin === 'ran' ? readSinceWrite : everRead).has(text);
    everRead.add(text);
    readSinceWrite.add(text);
    return !seen;
  };
  const prune = <Some extends Findings>(findings: Some): Some => ({
    ...findings,
    commands: findings.commands.filter(isNews),
    steps: findings.steps.map(prune),
  });
  return prune({ ...check, steps: check.steps.filter(({ role }) => role !== 'cleanup') });
}
