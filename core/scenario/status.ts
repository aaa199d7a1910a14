// From what a check has recorded to its status.
import { Inconclusive, isGraver, isMisuseOfChai, messageOf, statusOf, withDetails } from './outcomes.ts';
import type { Failure, Scope } from './scope.ts';
import { unfinishedSteps } from './step.ts';

/** The first of the gravest, up to a `given` that did not hold. Undefined is a pass. */
export function decisiveOf(failures: Failure[]): Failure | undefined {
  const unmet = failures.findIndex(({ isUnmetGiven }) => isUnmetGiven);
  return failures
    .slice(0, unmet < 0 ? undefined : unmet + 1)
    .reduce<Failure | undefined>((gravest, next) => (!gravest || outranks(next, gravest) ? next : gravest), undefined);
}

/** An error that has the other as its `cause`, and is as grave, explains it better. */
function outranks({ error }: Failure, { error: other }: Failure): boolean {
  const explains = error instanceof Error && error.cause === other && statusOf(error) === statusOf(other);
  return explains || isGraver(statusOf(error), statusOf(other));
}

/** For a body that has returned: throws if it has left something open, or could never have failed. */
export function requireConclusive({ findings, open, slips, failures }: Scope, returned: unknown): void {
  const [step] = unfinishedSteps(findings);
  const [call] = open;
  const running = call?.name ?? (step && `its step "${step.name}"`);
  if (running) throw new Inconclusive(`The check ended while ${running} was still running. Is an await missing?`);
  if (failures.length > 0) return;
  for (const { sentence, hint } of slips) throw new Inconclusive(hint ?? sentence);
  if (returned === false)
    throw new Inconclusive('The check returned false, and only an assertion can fail. Is an expect missing?');
}

export function reasonOf({ error }: Failure, { slips }: Scope): string {
  if (!isMisuseOfChai(error)) return messageOf(error);
  const hints = [...slips].flatMap(({ hint }) => hint ?? []);
  return withDetails('An assertion could not be made:', [messageOf(error), ...new Set(hints)]);
}
