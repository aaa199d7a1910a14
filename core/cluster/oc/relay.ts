import http, { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Inconclusive, messageOf } from '../../scenario/outcomes.ts';
import { formatDuration } from '../../settings/duration.ts';
import type { Api } from '../connection/api.ts';
import { targetOf, type ApiRequest } from './api-request.ts';
import { keepSecretsIn } from './secrets.ts';

export interface Answer {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer;
}

/** `socket` is there if the server has switched protocols. */
export interface Opened {
  response: IncomingMessage;
  socket?: Duplex;
}

const ownedByEachHop =
  /^(host|authorization|connection|keep-alive|transfer-encoding|content-length|accept-encoding|upgrade)$/;

/** The API did not deal with a request, which oc may yet get over. */
export class ApiTrouble extends Inconclusive {
  /** An aggregated API did not say what it serves. */
  readonly isAbsentGroup: boolean;

  /** `cause` is the status of the answer, or what happened in its place. */
  constructor(request: ApiRequest, cause: number | string) {
    super(`${lineOf(request)} ${typeof cause === 'number' ? `was answered with ${cause}` : cause}.`);
    this.isAbsentGroup = cause === 503 && request.method === 'GET' && /^\/apis\/[^/?]+\/[^/?]+(\?|$)/.test(request.url);
  }
}

function lineOf({ method, url }: ApiRequest): string {
  return `${method} ${url.split('?')[0]}`;
}

/** Passes the requests of one command on to the server as the run's own identity, and remembers API trouble. */
export class Relay {
  /** By request. One that oc repeats with success is no trouble. */
  private readonly troubles = new Map<string, ApiTrouble>();

  constructor(private readonly api: Api) {}

  /** An aggregated API may be down for good, which matters only to a command that then cannot find its kind. */
  troubleBehind(stderr: string): string | undefined {
    const missesKind =
      /doesn't have a resource type|no matches for|mapping not found|unable to recognize|complete list of server APIs/.test(
        stderr,
      );
    return [...this.troubles.values()].findLast(({ isAbsentGroup }) => missesKind || !isAbsentGroup)?.message;
  }

  noteTrouble(request: ApiRequest, cause: number | string): ApiTrouble {
    const trouble = new ApiTrouble(request, cause);
    this.troubles.set(lineOf(request), trouble);
    return trouble;
  }

  /** Resolves on the response's headers. */
  async open(request: ApiRequest, signal?: AbortSignal): Promise<Opened> {
    const send = (): Promise<Opened> =>
      this.send(request, signal).catch((error: unknown) => {
        throw signal?.aborted ? error : this.noteTrouble(request, `got no answer: ${messageOf(error)}`);
      });
    let opened = await send();
    if (opened.response.statusCode === 401) {
      opened.response.resume();
      this.api.transport.forgetCredential();
      opened = await send();
    }
    const { statusCode: status = 0 } = opened.response;
    // A budget refuses an eviction with 429, and two budgets with 500.
    const isVerdict = targetOf(request)?.subresource === 'eviction' && [429, 500].includes(status);
    if ((status === 401 || status === 429 || status >= 500) && !isVerdict) this.noteTrouble(request, status);
    else this.troubles.delete(lineOf(request));
    return opened;
  }

  /** The whole answer. It is never cut off early, since a write might then land after the cleanup that looked for it. */
  async exchange(request: ApiRequest): Promise<Answer> {
    const { response } = await this.open(request);
    response.setTimeout(this.api.deadlines.request, () => response.destroy(new Error('it stalled')));
    const body = await buffer(response).catch((error: unknown) => {
      throw this.noteTrouble(request, `got half an answer: ${messageOf(error)}`);
    });
    if (targetOf(request)?.plural === 'secrets') keepSecretsIn(body.toString());
    return { status: response.statusCode ?? 0, headers: response.headers, body };
  }

  private async send(request: ApiRequest, signal?: AbortSignal): Promise<Opened> {
    const options = await this.api.transport.requestOptions();
    const server = new URL(this.api.connection.cluster.server);
    const sent = (server.protocol === 'https:' ? https : http).request(server, {
      ...options,
      method: request.method,
      path: server.pathname.replace(/\/$/, '') + request.url,
      headers: headersFor(request, options.headers as OutgoingHttpHeaders),
      signal,
    });
    return answerTo(sent.end(request.body), this.api.deadlines.request).catch((error: NodeJS.ErrnoException) => {
      // A kept connection that the other side has closed is no trouble, but only a read is safe to send again.
      if (sent.reusedSocket && error.code === 'ECONNRESET' && request.method === 'GET')
        return this.send(request, signal);
      throw error;
    });
  }
}

function headersFor({ headers, body }: ApiRequest, ours: OutgoingHttpHeaders): OutgoingHttpHeaders {
  // As for oc itself, --as replaces the kubeconfig's impersonation.
  const identity = Object.entries(ours).filter(
    ([name]) => !(headers['impersonate-user'] && /^impersonate-/i.test(name)),
  );
  const passed = Object.entries(headers).filter(([name]) => !ownedByEachHop.test(name));
  // oc reads whatever comes, and Secrets can be found only in JSON.
  const accept =
    headers.accept
      ?.split(',')
      .filter((type) => !type.includes('vnd.kubernetes.protobuf'))
      .join() || 'application/json';
  return {
    ...Object.fromEntries([...passed, ...identity]),
    ...(headers.upgrade && { connection: 'Upgrade', upgrade: headers.upgrade }),
    accept,
    'content-length': body.length,
  };
}

function answerTo(sent: ClientRequest, limitMs: number): Promise<Opened> {
  let timer: NodeJS.Timeout;
  return new Promise<Opened>((resolve, reject) => {
    timer = setTimeout(() => {
      // A request that still waits for its proxy reports nothing when it is destroyed.
      reject(new Error(`none within ${formatDuration(limitMs)}`));
      sent.destroy();
    }, limitMs);
    sent.on('error', reject).on('response', (response) => resolve({ response }));
    sent.on('upgrade', (response, socket, head) => {
      socket.setTimeout(0).unshift(head);
      resolve({ response, socket });
    });
  }).finally(() => clearTimeout(timer));
}
