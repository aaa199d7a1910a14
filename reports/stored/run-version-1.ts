// Format version 1 had sentences where version 2 has data. This is the only place that reads meaning out of them.
import { z } from 'zod';
import {
  runResultSchema,
  type Attempt,
  type CheckResult,
  type Problem,
  type RunResult,
  type StepResult,
} from '../../core/scenario/result.ts';

const roles = new Map<string, StepResult['role']>([
  ['Clean up', 'cleanup'],
  ['Clean up what was shared', 'cleanup'],
  ['Gather evidence', 'evidence'],
  ['Run it again alone', 'alone'],
]);

const kinds: [Problem['kind'], RegExp][] = [
  ['missing-run', /^The run in .* is missing: |run\.json cannot be read: /],
  ['incomplete', /^The run in .* (was interrupted by \w+|did not finish)\.$|The time \(--max-time\) did not suffice/],
  ['cleanup', /It was not restored\.$|Cleanup on .* did not finish\.|The lock on .* was not released\./],
];

/** A spec may have used one of the names. reverify's own step is the last of its name, and its cleanup runs no `oc`. */
function withRoles(steps: StepResult[]): StepResult[] {
  return steps.map((step) => {
    const role = roles.get(step.name);
    const isLast = role && step === steps.findLast(({ name }) => name === step.name);
    if (!isLast || (role === 'cleanup' && step.commands.some(({ origin }) => origin === 'ran'))) return step;
    return { ...step, role, steps: role === 'alone' ? withRoles(step.steps) : step.steps };
  });
}

const isLastPass = (note: string): boolean => note.startsWith('Last passed on build ');

function upgradeAttempt<T extends Attempt>(attempt: T): T {
  return { ...attempt, steps: withRoles(attempt.steps), notes: attempt.notes.filter((note) => !isLastPass(note)) };
}

function upgradeCheck(check: CheckResult): CheckResult {
  const attempts = check.attempts?.map(upgradeAttempt);
  return { ...upgradeAttempt(check), attempts, lastPass: check.notes.find(isLastPass) };
}

function upgrade(run: RunResult): RunResult {
  const stoppedChecks = (text: string): boolean =>
    run.checks.some(({ status, reason }) => status === 'broken' && reason !== '' && text.endsWith(reason));
  const problems = run.problems.map(({ text }): Problem => {
    const known = kinds.find(([, pattern]) => pattern.test(text));
    return { kind: known?.[0] ?? (stoppedChecks(text) ? 'incomplete' : 'other'), text };
  });
  const warnings = run.warnings.filter((text) => !text.startsWith('These runs are of different builds: '));
  const sentences = [...problems.map(({ text }) => text), ...warnings];
  const merged =
    warnings.length < run.warnings.length ||
    sentences.some(
      (text) =>
        /^(The run in |In an earlier attempt: )/.test(text) ||
        run.clusters.some(({ name }) => text.startsWith(`${name}: `)),
    );
  return { ...run, merged, problems, warnings, checks: run.checks.map(upgradeCheck) };
}

export const runOfVersion1 = z
  .looseObject({ problems: z.string().array() })
  .transform((run): unknown => ({ ...run, problems: run.problems.map((text) => ({ kind: 'other', text })) }))
  .pipe(runResultSchema)
  .transform(upgrade);
