import { AsyncLocalStorage } from 'node:async_hooks';
import { setMaxListeners } from 'node:events';
import type { Settings } from '../settings/schema.ts';
import type { Hold } from './claims.ts';
import { now } from './clock.ts';
import { Inconclusive, messageOf, withDetails } from './outcomes.ts';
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
  /** Set if it shares something with other checks: whose that work is in the ledger. */
  sharedWork?: string;
}

export interface Failure {
  error: unknown;
  /** The steps that it arose in, outermost first. */
  steps: string[];
  /** It is a `given` that did not hold, so what fails after it says nothing about the product. */
  isUnmetGiven?: boolean;
}

/** What looks like an assertion, and is none so far. */
export interface Slip {
  sentence: string;
  /** The likely cause, where the value tells it. */
  hint?: string;
  /** Any later assertion may be about it. */
  untilAssertion?: boolean;
}

const scopeOfError = new WeakMap<object, Scope>();

/**
 * One stretch of work: a check, its cleanup, a plan. Work finds its scope through async context,
 * so what a stopped check does later can neither write to the cluster nor land in another check's results.
 */
export class Scope {
  readonly findings = noFindings();
  /** All that has gone wrong, in order, whether or not the spec has caught it. */
  readonly failures: Failure[] = [];
  readonly slips = new Set<Slip>();
  /** Run when the check fails or breaks, before its cleanup. Keyed so that each is gathered once. */
  readonly evidence = new Map<string, (reason: string) => Promise<void>>();
  /** The objects that `oc` has asked for or written by name, the latest last. */
  readonly objectsNamed = new Map<string, { apiVersion: string; plural: string; namespace?: string; name: string }>();
  /** What the verdict rests on. Each look returns a sentence if its premise has gone. */
  readonly premises = new Map<string, () => Promise<string | undefined>>();
  /** Set for the body of a check, which alone may write: needs are also met by `plan`. */
  writer?: Writer;
  /** Set while a check's needs are met, and for its body. */
  hold?: Hold;
  /** Requests and commands so far. A check that has made none, and asserted nothing, has verified nothing. */
  requests = 0;
  /** The first thing that the check has done and must not do twice. Completes "It ...". */
  unrepeatable?: string;
  /** The calls that have begun and not ended, by name. */
  readonly open = new Set<{ name: string }>();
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
      const working = places.run(this.placeFor(this.findings, []), work);
      return await Promise.race([working, stopped(this.signal)]);
    } finally {
      stopOn?.removeEventListener('abort', stop);
      this.stop(new Error('This work has ended.'));
      await Promise.allSettled(this.underWay);
    }
  }

  placeFor(findings: Findings, steps: string[]): Place {
    const record = (failure: Failure): void => {
      // What a stopped check still does is no evidence.
      if (!this.signal.aborted && !this.failures.some(({ error }) => error === failure.error))
        this.failures.push(failure);
    };
    return { scope: this, findings, steps, record, slips: this.slips };
  }

  stop(reason: Error): void {
    this.controller.abort(reason);
  }

  /** Ends the work with this error, even if a spec catches it. */
  refuse(reason: Error): never {
    this.stop(reason);
    throw reason;
  }

  /** For a call that a spec must await. */
  async track<T>(name: string, call: () => Promise<T>): Promise<T> {
    const entry = { name };
    this.open.add(entry);
    try {
      return await call();
    } catch (error) {
      if (error instanceof Error) scopeOfError.set(error, this);
      throw error;
    } finally {
      this.open.delete(entry);
    }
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
  /** Each step that the failure arose in hears of it, and then the scope. */
  record: (failure: Failure) => void;
  slips: Scope['slips'];
  /** The file and line of the innermost step. */
  at?: string;
}

export const places = new AsyncLocalStorage<Place>();

export function here(): Place {
  const place = places.getStore();
  if (!place) throw new Error('This works only inside a check.');
  return place;
}

/** Puts the error on the record, where no `catch` can take it off, and returns it for throwing. */
export function recorded<E>(error: E): E {
  const place = places.getStore();
  place?.record({ error, steps: place.steps });
  if (place && error instanceof Error) scopeOfError.set(error, place.scope);
  return error;
}

/** For an error that nobody has awaited: ends its check with it. Returns false if no check will tell of it. */
export function endCheckWith(error: unknown): boolean {
  const scope = (error instanceof Error && scopeOfError.get(error)) || places.getStore()?.scope;
  if (!scope || scope.signal.aborted) return error === scope?.signal.reason;
  scope.stop(
    new Inconclusive(withDetails('Nothing was waiting for this error. Is an await missing?', [messageOf(error)])),
  );
  return true;
}

/** The part of the running work's scope that a domain may use. */
export function currentScope(): Readonly<
  Pick<Scope, 'settings' | 'signal' | 'progress' | 'hold' | 'writer' | 'refuse' | 'track' | 'finishFirst'>
> {
  return here().scope;
}

function stopped(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    if (signal.aborted) reject(signal.reason as Error);
    signal.addEventListener('abort', () => reject(signal.reason as Error));
  });
}
