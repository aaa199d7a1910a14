import type { IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { now } from '../../scenario/clock.ts';
import { keepSecretsIn } from '../../scenario/masking/learning.ts';
import { Inconclusive } from '../../scenario/outcomes.ts';
import { redact } from '../../scenario/redact.ts';
import { places } from '../../scenario/scope.ts';
import { formatDuration } from '../../settings/duration.ts';
import type { Settings } from '../../settings/schema.ts';
import type { Connection } from './kubeconfig.ts';
import { Outages } from './outages.ts';
import { Transport, type RawRequest } from './transport.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
}

/** The server refused a request. */
export class ApiError extends Inconclusive {
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** For `.catch`: turns these refusals into undefined. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  };
}

/** Doubles from 0.1 s to 10 s, with jitter so that parallel retries spread out. */
export function backoffMs(failures: number): number {
  return Math.min(100 * 2 ** failures, 10_000) * (0.75 + Math.random() / 2);
}

/** A mistyped or retired server should be reported soon, not after the outage deadline. */
const firstContactPatienceMs = 6000;

/** Requests with a time-out each, retried while the error may be temporary. */
export class Api {
  readonly outages = new Outages();
  readonly transport: Transport;

  constructor(
    readonly connection: Connection,
    readonly deadlines: Settings['deadlines'],
  ) {
    this.transport = new Transport(connection, deadlines.request);
  }

  /** A write may be sent twice, when its answer was lost: the caller makes it safe to repeat. */
  async json<T>(request: Request): Promise<T> {
    const [, plural] = /\/v\d\w*\/(?:namespaces\/[^/]+\/)?(\w+)/.exec(request.path) ?? [];
    keepSecretsIn(request.body, plural);
    const body = await this.withRetries(request, readText);
    let answer: T;
    try {
      answer = JSON.parse(body) as T;
    } catch {
      throw new Inconclusive(
        `${this.connection.cluster.server} did not answer ${request.path} with JSON. Is it a Kubernetes API server?`,
      );
    }
    keepSecretsIn(answer, plural);
    return answer;
  }

  text(path: string): Promise<string> {
    return this.withRetries({ method: 'GET', path }, readText);
  }

  /** One try, for what is only nice to have. A failure does not count as an outage. */
  once(path: string): Promise<string> {
    return this.attempt({ method: 'GET', path }, readText, places.getStore()?.scope.signal);
  }

  /** The deadline covers the wait for the headers only. The caller destroys the stream. */
  stream(path: string, signal: AbortSignal): Promise<IncomingMessage> {
    return this.withRetries({ method: 'GET', path }, (response) => Promise.resolve(response), signal);
  }

  private async withRetries<T>(
    request: Request,
    read: (response: IncomingMessage) => Promise<T>,
    signal = places.getStore()?.scope.signal,
  ): Promise<T> {
    const firstSentAtMs = now();
    const scope = places.getStore()?.scope;
    if (scope) scope.requests++;
    using tries: Disposable = { [Symbol.dispose]: () => this.outages.ended(tries) };
    let first500AtMs: number | undefined;
    for (let failures = 0, refusals = 0; ; failures++) {
      signal?.throwIfAborted();
      const sentAtMs = now();
      try {
        // A write is never cut off in flight: it might land after the cleanup that looked for it.
        const answer = await this.attempt(request, read, request.method === 'GET' ? signal : undefined);
        this.outages.answered();
        return answer;
      } catch (error) {
        signal?.throwIfAborted();
        if (hasStatus(error, 401)) this.transport.forgetCredential();
        if (hasStatus(error, 401) && failures === 0) continue;
        if (hasStatus(error, 403)) refusals++;
        if (!this.mayBeTemporary(error, refusals)) {
          if (error instanceof ApiError) this.outages.answered();
          throw error instanceof Inconclusive ? error : this.unreachable(error);
        }
        this.outages.missed(sentAtMs);
        // A 500 gets less patience, so the time that other trouble took does not count against it.
        first500AtMs = hasStatus(error, 500) ? (first500AtMs ?? sentAtMs) : undefined;
        const failingForMs =
          first500AtMs === undefined
            ? Math.max(now() - firstSentAtMs, this.outages.presentMs ?? 0)
            : now() - first500AtMs;
        const leftMs = this.patienceMs(error) - failingForMs;
        if (leftMs <= 0) throw error instanceof ApiError ? error : this.unreachable(error, failingForMs);
        const pauseMs = Math.max(backoffMs(failures), error instanceof ApiError ? error.retryAfterMs : 0);
        await delay(Math.min(pauseMs, leftMs), undefined, { signal }).catch(() => signal?.throwIfAborted());
        if (!(error instanceof ApiError) || error.status > 500)
          await this.outages.standBy(tries, Math.max(0, leftMs - pauseMs), signal);
      }
    }
  }

  private mayBeTemporary(error: unknown, refusals: number): boolean {
    if (!(error instanceof ApiError)) {
      return (
        !(error instanceof Inconclusive) &&
        !/CERT|ERR_OSSL|ERR_SSL|UNABLE_TO_|EPROTO/.test((error as NodeJS.ErrnoException).code ?? '')
      );
    }
    // A server that is coming back refuses for a while: its RBAC cache is empty and its OAuth server starts later.
    const recovering = this.outages.everAnswered && this.outages.presentMs !== undefined;
    return (
      error.status === 429 ||
      error.status >= 500 ||
      (recovering && (error.status === 401 || (error.status === 403 && refusals <= 4)))
    );
  }

  private patienceMs(error: unknown): number {
    // A 500 that lasts is about this one request, such as a webhook that is down.
    if (hasStatus(error, 500)) return Math.min(2 * this.deadlines.request, this.deadlines.apiOutage);
    return this.outages.everAnswered || error instanceof ApiError
      ? this.deadlines.apiOutage
      : Math.min(firstContactPatienceMs, this.deadlines.apiOutage);
  }

  private async attempt<T>(
    request: Request,
    read: (response: IncomingMessage) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort(signal?.reason);
    const timer = setTimeout(
      () => controller.abort(new Error(`no answer within ${formatDuration(this.deadlines.request)}`)),
      this.deadlines.request,
    );
    signal?.addEventListener('abort', cancel);
    try {
      const { response } = await this.transport.send(rawOf(request), controller.signal);
      if ((response.statusCode ?? 0) < 300) return await read(response);
      throw refusal(request, response, await readText(response));
    } catch (error) {
      throw controller.signal.aborted && !(error instanceof Inconclusive) ? controller.signal.reason : error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  private unreachable(error: unknown, forMs?: number): Inconclusive {
    const { message, code } = error as NodeJS.ErrnoException;
    const { server, 'proxy-url': proxy } = this.connection.cluster;
    const route = proxy ? ` through the proxy ${new URL(proxy).host}` : '';
    return new Inconclusive(
      `Cannot reach ${server}${route}${forMs ? ` for ${formatDuration(forMs)}` : ''}: ${message || code}.`,
    );
  }
}

function rawOf({ method, path, body }: Request): RawRequest {
  const { pathname, search } = new URL(path, 'https://any');
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  return {
    method,
    url: pathname + search,
    headers: { accept: 'application/json, */*', 'user-agent': 'reverify', ...(body && { 'content-type': type }) },
    body: Buffer.from(body ? JSON.stringify(body) : ''),
    isRepeatable: true,
  };
}

const quotedObject = /(Invalid value: )("(\{|map\[)(\\.|[^"\\])*"|[\w.[\]*&]*\{.*\})/g;

function refusal({ method, path }: Request, response: IncomingMessage, body: string): ApiError {
  const status = response.statusCode ?? 0;
  let said = redact(body.trim()).slice(0, 200);
  try {
    said = (JSON.parse(body) as { message?: string }).message ?? said;
  } catch {
    // A proxy or load balancer answers in plain text or HTML.
  }
  // A refused write may be quoted whole or as a diff, with its environment.
  if (status === 422 || status === 400) said = said.replace(/\n[^]*/, '').replace(quotedObject, '$1[left out]');
  const advice = status === 401 ? ' The credentials are wrong or have expired.' : '';
  const retryAfterMs = 1000 * Number(response.headers['retry-after']) || 0;
  return new ApiError(
    status,
    `${method} ${path.split('?')[0]} was refused (${status}): ${said}.${advice}`,
    retryAfterMs,
  );
}
