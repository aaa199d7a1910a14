import { excuseSteps } from '../scenario/given.ts';
import { formatDuration } from '../settings/duration.ts';
import { Inconclusive, messageOf, withDetails } from '../scenario/outcomes.ts';
import { Scope } from '../scenario/scope.ts';
import type { Outcome } from './attempt.ts';

/** Looks at a failed check's premises again. If one has gone, or cannot be seen, the product is not to blame. */
export async function judge(
  outcome: Outcome,
  { premises, settings, progress }: Scope,
  stopOn: AbortSignal,
): Promise<void> {
  if (premises.size === 0) return;
  const lookAtAll = (): Promise<string[][]> =>
    Promise.all(
      [...premises].map(([what, look]) =>
        look().then(
          (lapse) => (lapse ? [`The check assumes that ${what}. ${lapse}`] : []),
          (error: unknown) => [`The check assumes that ${what}, which could not be confirmed: ${messageOf(error)}`],
        ),
      ),
    );
  const scope = new Scope(settings, progress);
  const limitMs = settings.deadlines.apiOutage;
  const timer = setTimeout(() => scope.stop(new Inconclusive(`No answer within ${formatDuration(limitMs)}.`)), limitMs);
  const lapses = await scope.run(lookAtAll, stopOn).then(
    (all) => all.flat(),
    (error: unknown) => [`The check's premises could not be confirmed: ${messageOf(error)}`],
  );
  clearTimeout(timer);
  if (lapses.length === 0) return;

  outcome.status = 'broken';
  outcome.reason = [...lapses, withDetails('So this says nothing about the product:', [outcome.reason])].join('\n');
  excuseSteps(outcome);
}
