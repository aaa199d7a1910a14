import { Inconclusive } from '../core/scenario/outcomes.ts';

export type StopSignal = 'SIGINT' | 'SIGTERM';

/** From now on a signal is heard instead of ending the process. */
export function onStopSignal(hear: (signal: StopSignal) => void): void {
  process.on('SIGINT', () => hear('SIGINT'));
  process.on('SIGTERM', () => hear('SIGTERM'));
  process.on('SIGHUP', () => hear('SIGTERM'));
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
