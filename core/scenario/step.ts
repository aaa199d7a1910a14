import pMap from 'p-map';
import { now } from './clock.ts';
import { showReads } from './findings.ts';
import { statusOf } from './outcomes.ts';
import { noFindings, type Findings, type StepResult } from './result.ts';
import { here, places } from './scope.ts';

const unfinished = new WeakSet<StepResult>();

/** Names one step of the bug's verification. */
export function step<T>(name: string, body: () => T | Promise<T>): Promise<T> {
  const running = runStep(name, body);
  // A step that nobody awaits is reported by the check, and must not crash the process before cleanup.
  running.catch(() => undefined);
  return running;
}

/** A step that reverify adds to those of the spec. */
export function stepWithRole<T>(role: StepResult['role'], name: string, body: () => Promise<T>): Promise<T> {
  return runStep(name, body, { role });
}

async function runStep<T>(name: string, body: () => T | Promise<T>, more: Pick<StepResult, 'role'> = {}): Promise<T> {
  const { scope, findings, steps: outer } = here();
  scope.signal.throwIfAborted();
  const steps = [...outer, name];
  const result: StepResult = { ...noFindings(), ...more, name, status: 'broken', startMs: now(), durationMs: 0 };
  findings.steps.push(result);
  unfinished.add(result);
  if (outer.length === 0) scope.progress.say(name);
  try {
    const value = await places.run({ scope, findings: result, steps }, body);
    result.status = 'passed';
    return value;
  } catch (error) {
    result.status = statusOf(error);
    if (!scope.failures.has(error)) scope.failures.set(error, steps);
    throw error;
  } finally {
    result.durationMs = now() - result.startMs;
    unfinished.delete(result);
    if (!more.role) showReads(result, steps);
  }
}

/** The steps that have begun and not ended, outermost first. */
export function unfinishedSteps(findings: Findings): StepResult[] {
  return findings.steps.flatMap((result) => [...(unfinished.has(result) ? [result] : []), ...unfinishedSteps(result)]);
}

/**
 * Runs the body for each subject as a step of its own, `parallelNodes` at a time. After an error
 * no further subject is started, and a regression on one subject outranks trouble with another.
 */
export async function onEach<T extends { name: string }>(
  subjects: readonly T[],
  body: (subject: T) => unknown,
): Promise<void> {
  if (subjects.length === 0) throw new Error('onEach was given nothing to check.');
  const errors: unknown[] = [];
  const visit = async (subject: T): Promise<void> => {
    if (errors.length > 0) return;
    await step(`On ${subject.name}`, () => body(subject)).catch((error: unknown) => {
      if (error instanceof Error && !error.message.includes(subject.name) && !here().scope.signal.aborted) {
        error.message = `On ${subject.name}: ${error.message}`;
      }
      errors.push(error);
    });
  };
  await pMap(subjects, visit, { concurrency: here().scope.settings.parallelNodes });
  if (errors.length > 0) throw errors.find((error) => statusOf(error) === 'failed') ?? errors[0];
}
