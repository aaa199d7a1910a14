import { attempt } from '../../core/run/attempt.ts';
import { here, type Scope } from '../../core/scenario/scope.ts';
import { inScope } from './scope.ts';

/** Runs helpers as a check's body would, and has a failure judged by its premises. */
export function attemptOn(settings: object, work: (scope: Scope) => Promise<unknown>) {
  return inScope(settings, (outer) =>
    attempt(
      async () => {
        here().scope.writer = outer.writer;
        await work(here().scope);
      },
      outer.settings,
      outer.progress,
      outer.signal,
    ),
  );
}
