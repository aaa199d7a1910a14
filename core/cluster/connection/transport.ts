import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { createRequire } from 'node:module';
import type { Duplex } from 'node:stream';
import type * as KubernetesClient from '@kubernetes/client-node';
import { Inconclusive, messageOf } from '../../scenario/outcomes.ts';
import { keepSecret } from '../../scenario/redact.ts';
import { readTextFile } from '../../settings/text-file.ts';
import { runExecPlugin, type PluginCredential } from './exec-plugin.ts';
import { toKubeconfig, type Connection } from './kubeconfig.ts';
import { trustOptions, withPemInline, type Access } from './tls.ts';

export interface RawRequest {
  method: string;
  /** The path and the query, already escaped. */
  url: string;
  /** With names in lower case. */
  headers: OutgoingHttpHeaders;
  body: Buffer;
  /** Whether the server may get it twice. */
  isRepeatable: boolean;
}

/** `socket` is there if the server has switched protocols. */
export interface Opened {
  response: IncomingMessage;
  socket?: Duplex;
}

/** Short, since a connection that died silently while idle would cost its next request the whole time-out. */
const idleConnectionMs = 4000;
const tokenLimitMiB = 1;

/**
 * Sends single requests as one identity. The client library supplies proxies and auth providers. Its API classes are
 * not used: they have no time-outs, and drop what their models lack from the kinds that they know. A model is chosen
 * by version and kind alone, so OpenShift's config Node is taken for the core one and loses its spec.
 */
export class Transport {
  private fromPlugin?: Promise<PluginCredential>;
  private fromTokenFile?: string;
  /** Kept, with its open connections, for as long as the credentials stay the same. */
  private prepared?: { kubeconfig: string; options: RequestOptions };

  constructor(
    private readonly connection: Connection,
    private readonly pluginTimeoutMs: number,
  ) {}

  /** Resolves on the response's headers. */
  async send(request: RawRequest, signal: AbortSignal): Promise<Opened> {
    const server = new URL(this.connection.cluster.server);
    const secure = server.protocol === 'https:';
    const options = await this.authenticate(secure).catch((error: unknown) => {
      throw new Inconclusive(`Cannot use ${this.connection.origin}: ${messageOf(error)}`);
    });
    const { method, body, isRepeatable } = request;
    // As for oc itself, --as replaces the kubeconfig's impersonation.
    const identity = Object.entries(options.headers ?? {}).filter(
      ([name]) => !(request.headers['impersonate-user'] && /^impersonate-/i.test(name)),
    );
    const headers = { ...request.headers, ...Object.fromEntries(identity), 'content-length': body.length };
    const path = server.pathname.replace(/\/$/, '') + request.url;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      // A request that still waits for its proxy ignores its abort signal.
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      const dispatch = (): void => {
        let answered = false;
        const sent = (secure ? https : http).request(server, { ...options, method, path, headers, signal });
        sent.on('response', (response) => {
          answered = true;
          resolve({ response });
        });
        sent.on('upgrade', (response, socket, head) => {
          socket.setTimeout(0).unshift(head);
          resolve({ response, socket });
        });
        // A kept connection that the other side has closed meanwhile is no sign of an outage.
        sent.on('error', (error) =>
          isRepeatable && sent.reusedSocket && !answered && !signal.aborted ? dispatch() : reject(error),
        );
        sent.end(body);
      };
      dispatch();
    });
  }

  /** After a 401: the next request asks the plugin again. */
  forgetCredential(): void {
    this.fromPlugin = undefined;
  }

  private async authenticate(secure: boolean): Promise<RequestOptions> {
    // Like oc, send no credentials over plain HTTP. The library allows HTTP only with this flag.
    const user = secure ? await this.currentUser() : {};
    const cluster = secure ? this.connection.cluster : { ...this.connection.cluster, 'insecure-skip-tls-verify': true };
    const kubeconfig = toKubeconfig({ cluster, user });
    // An auth provider's token is renewed by the library, which must then be asked each time.
    if (this.prepared?.kubeconfig === kubeconfig && !user['auth-provider']) return this.prepared.options;

    const access = secure ? withPemInline({ cluster, user }) : { cluster, user };
    const options =
      cluster['proxy-url'] || user['auth-provider'] ? await libraryOptions(access) : directOptions(access, secure);
    // The library gives no way to configure the agent that it makes.
    const agent = options.agent as http.Agent & { keepAlive: boolean; options: http.AgentOptions };
    // A SOCKS agent reads TLS options from the request, and the others from themselves.
    if (secure) {
      const trust = trustOptions(cluster, options);
      for (const reader of [options, agent.options]) Object.assign(reader, trust);
    }
    // A proxy's agent would take the idle time for a limit on opening its tunnel.
    agent.keepAlive = !cluster['proxy-url'];
    if (agent.keepAlive) agent.options.timeout = idleConnectionMs;
    this.prepared = { kubeconfig, options };
    return options;
  }

  private async currentUser(): Promise<Connection['user']> {
    const { exec, tokenFile, ...user } = this.connection.user;
    if (tokenFile) {
      // As for oc, the last token stays while the file is empty: it is being rewritten, or was a pipe.
      user.token = this.fromTokenFile =
        readTextFile(tokenFile, 'token file', tokenLimitMiB).trim() || this.fromTokenFile;
      keepSecret(user.token);
    }
    if (!exec || user.token || user.username || user['client-certificate'] || user['client-certificate-data'])
      return user;

    // eslint-disable-next-line no-restricted-syntax -- a credential expires by the wall clock
    if (this.fromPlugin && (await this.fromPlugin).expiresAtMs <= Date.now()) this.forgetCredential();
    this.fromPlugin ??= runExecPlugin(exec, this.connection.cluster, this.pluginTimeoutMs).catch((error: unknown) => {
      this.forgetCredential();
      throw error;
    });
    return { ...user, ...(await this.fromPlugin).user };
  }
}

/** The library takes a second to load, half of that with require(), so it is loaded only where it is needed. */
async function libraryOptions(access: Access): Promise<RequestOptions> {
  const { KubeConfig } = createRequire(import.meta.url)('@kubernetes/client-node') as typeof KubernetesClient;
  const config = new KubeConfig();
  config.loadFromString(toKubeconfig(access));
  const options: RequestOptions = { headers: impersonation(access.user) };
  await config.applyToHTTPSOptions(options);
  return options;
}

function directOptions({ cluster, user }: Access, secure: boolean): RequestOptions {
  const pem = (base64?: string): Buffer | undefined => (base64 ? Buffer.from(base64, 'base64') : undefined);
  return {
    agent: new (secure ? https : http).Agent(),
    ca: pem(cluster['certificate-authority-data']),
    cert: pem(user['client-certificate-data']),
    key: pem(user['client-key-data']),
    rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    auth: user.username && `${user.username}:${user.password ?? ''}`,
    headers: { ...impersonation(user), ...(user.token && { Authorization: `Bearer ${user.token}` }) },
  };
}

function impersonation(user: Connection['user']): OutgoingHttpHeaders {
  const extra = Object.entries(user['as-user-extra'] ?? {}).map(([key, values]) => [
    `Impersonate-Extra-${encodeURIComponent(key)}`,
    values,
  ]);
  const all = [
    ['Impersonate-User', user.as],
    ['Impersonate-Uid', user['as-uid']],
    ['Impersonate-Group', user['as-groups']],
    ...extra,
  ];
  return Object.fromEntries(all.filter(([, value]) => value)) as OutgoingHttpHeaders;
}
