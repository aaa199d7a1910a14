import pMap from 'p-map';
import { now } from './clock.ts';
import { showReads } from './findings.ts';
import { currentLocation } from './location.ts';
import { isGraver, statusOf } from './outcomes.ts';
import { noFindings, type Findings, type Status, type StepResult } from './result.ts';
import { here, places, type Failure } from './scope.ts';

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
  const place = here();
  const { scope, findings, steps: outer } = place;
  scope.signal.throwIfAborted();
  const steps = [...outer, name];
  const at = more.role ? undefined : currentLocation();
  const result: StepResult = {
    ...noFindings(),
    ...more,
    ...(at && { at }),
    name,
    status: 'broken',
    startMs: now(),
    durationMs: 0,
  };
  findings.steps.push(result);
  unfinished.add(result);
  if (outer.length === 0) scope.progress.say(name);
  let status: Status = 'passed';
  const record = (failure: Failure): void => {
    if (isGraver(statusOf(failure.error), status)) result.status = status = statusOf(failure.error);
    place.record(failure);
  };
  try {
    const value = await places.run({ ...place, findings: result, steps, record, at }, body);
    if (value === false)
      place.slips.add({
        sentence: `The step "${name}" returned false, and only an assertion can fail. Is an expect missing?`,
        untilAssertion: true,
      });
    return value;
  } catch (error) {
    record({ error, steps });
    throw error;
  } finally {
    result.status = status;
    result.durationMs = now() - result.startMs;
    unfinished.delete(result);
    if (!more.role) showReads(result, steps);
  }
}

/** At every depth, outermost first. */
export function stepsIn({ steps }: Findings): StepResult[] {
  return steps.flatMap((result) => [result, ...stepsIn(result)]);
}

export function unfinishedSteps(findings: Findings): StepResult[] {
  return stepsIn(findings).filter((result) => unfinished.has(result));
}

export function hasAssertions(findings: Findings): boolean {
  return [findings, ...stepsIn(findings)].some(({ comparisons }) => comparisons.length > 0);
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
