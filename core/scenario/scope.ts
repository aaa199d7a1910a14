import { AsyncLocalStorage } from 'node:async_hooks';
import { setMaxListeners } from 'node:events';
import type { Settings } from '../settings/schema.ts';
import type { Hold } from './claims.ts';
import { now } from './clock.ts';
import { noFindings, type Findings } from './result.ts';

/** Where a run tells what it is doing. */
export interface Progress {
  say(line: string): void;
  warn(line: string): void;
  /** Shows a wait until it is disposed. */
  waiting(what: string): Disposable & { update(state: string): void };
}

/** The check that owns a write and its undo. */
export interface Writer {
  check: string;
  /** It has declared that it disturbs nothing. */
  harmless?: boolean;
  /** It shares something with other checks. */
  inCompany?: boolean;
}

/**
 * One stretch of work: a check, its cleanup, a plan. Work finds its scope through async context,
 * so what a stopped check does later can neither write to the cluster nor land in another check's results.
 */
export class Scope {
  readonly findings = noFindings();
  /** Errors that left a step, with the names of the steps that they came through. */
  readonly failures = new Map<unknown, string[]>();
  /** Run when the check fails or breaks, before its cleanup. Keyed so that each is gathered once. */
  readonly evidence = new Map<string, (reason: string) => Promise<void>>();
  /** What the verdict rests on. Each look returns a sentence if its premise has gone. */
  readonly premises = new Map<string, () => Promise<string | undefined>>();
  /** Set for the body of a check, which alone may write: needs are also met by `plan`. */
  writer?: Writer;
  /** Set while a check's needs are met, and for its body. */
  hold?: Hold;
  /** Requests and commands so far. A check that has made none, and asserted nothing, has verified nothing. */
  requests = 0;
  readonly startMs = now();
  private readonly controller = new AbortController();
  private readonly underWay = new Set<Promise<unknown>>();
  readonly signal: AbortSignal = this.controller.signal;

  constructor(
    readonly settings: Settings,
    readonly progress: Progress,
  ) {
    setMaxListeners(0, this.signal);
  }

  /** Returns when the work ends or the scope is stopped, and in both cases only once no write is under way. */
  async run<T>(work: () => Promise<T>, stopOn?: AbortSignal): Promise<T> {
    const stop = (): void => this.stop(stopOn?.reason as Error);
    stopOn?.addEventListener('abort', stop);
    try {
      stopOn?.throwIfAborted();
      const working = places.run({ scope: this, findings: this.findings, steps: [] }, work);
      return await Promise.race([working, stopped(this.signal)]);
    } finally {
      stopOn?.removeEventListener('abort', stop);
      this.stop(new Error('This work has ended.'));
      await Promise.allSettled(this.underWay);
    }
  }

  stop(reason: Error): void {
    this.controller.abort(reason);
  }

  /** Ends the work with this error, even if a spec catches it. */
  refuse(reason: Error): never {
    this.stop(reason);
    throw reason;
  }

  /** Cleanup must not overtake a write that is already on the wire. */
  finishFirst<T>(work: Promise<T>): Promise<T> {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }
}

export interface Place {
  scope: Scope;
  /** Those of the innermost step. */
  findings: Findings;
  steps: string[];
}

export const places = new AsyncLocalStorage<Place>();

export function here(): Place {
  const place = places.getStore();
  if (!place) throw new Error('This works only inside a check.');
  return place;
}

/** The part of the running work's scope that a domain may use. */
export function currentScope(): Readonly<
  Pick<Scope, 'settings' | 'signal' | 'progress' | 'hold' | 'writer' | 'refuse' | 'finishFirst'>
> {
  return here().scope;
}

function stopped(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    if (signal.aborted) reject(signal.reason as Error);
    signal.addEventListener('abort', () => reject(signal.reason as Error));
  });
}
