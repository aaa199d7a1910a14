import { Inconclusive, messageOf, statusOf, withDetails } from './outcomes.ts';
import type { Findings } from './result.ts';
import { here, places, type Failure } from './scope.ts';
import { step } from './step.ts';

/** A step that sets something up, or a control that shows it worked. What fails in it makes the check broken. */
export function given<T>(name: string, body: () => T | Promise<T>): Promise<T> {
  return step(name, async () => {
    const place = here();
    const excuses = new Map<unknown, Inconclusive>();
    const excused = (error: unknown): unknown => {
      if (statusOf(error) !== 'failed') return error;
      const headline = `The check rests on "${name}", which did not hold:`;
      if (!excuses.has(error)) excuses.set(error, new Inconclusive(withDetails(headline, [messageOf(error)])));
      return excuses.get(error);
    };
    const record = (failure: Failure): void =>
      place.record({ ...failure, error: excused(failure.error), isUnmetGiven: true });
    try {
      return await places.run({ ...place, record }, body);
    } catch (error) {
      record({ error, steps: place.steps });
      throw excused(error);
    } finally {
      excuseSteps(place.findings);
    }
  });
}

/** For a failure that turns out not to be the product's. */
export function excuseSteps({ steps }: Findings): void {
  for (const inner of steps) {
    if (inner.status === 'failed') inner.status = 'broken';
    excuseSteps(inner);
  }
}
