import { Inconclusive } from '../helpers/scenario/outcomes.ts';

export type StopSignal = 'SIGINT' | 'SIGTERM';

/** From now on a signal is heard instead of ending the process, and a closed terminal or pipe does not end it either. */
export function onStopSignal(hear: (signal: StopSignal) => void): void {
  process.on('SIGINT', () => hear('SIGINT'));
  process.on('SIGTERM', () => hear('SIGTERM'));
  process.on('SIGHUP', () => hear('SIGTERM'));
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
}

export interface Interruption {
  /** Aborts on the first signal. */
  signal: AbortSignal;
  by?: StopSignal;
}

export function listenForInterruption(): Interruption {
  const controller = new AbortController();
  const interruption: Interruption = { signal: controller.signal };
  onStopSignal((signal) => {
    interruption.by ??= signal;
    controller.abort(new Inconclusive(`Interrupted by ${signal}.`));
  });
  return interruption;
}
