import { Inconclusive, messageOf, statusOf, withDetails } from './outcomes.ts';
import type { Findings } from './result.ts';
import { here } from './scope.ts';
import { step } from './step.ts';

/** A step that sets something up, or a control that shows it worked. What fails in it makes the check broken. */
export function given<T>(name: string, body: () => T | Promise<T>): Promise<T> {
  return step(name, async () => {
    try {
      return await body();
    } catch (error) {
      if (statusOf(error) !== 'failed') throw error;
      excuseSteps(here().findings);
      throw new Inconclusive(withDetails(`The check rests on "${name}", which did not hold:`, [messageOf(error)]));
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
