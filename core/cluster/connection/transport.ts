import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { createRequire } from 'node:module';
import type * as KubernetesClient from '@kubernetes/client-node';
import { Inconclusive, messageOf } from '../../scenario/outcomes.ts';
import { keepSecret } from '../../scenario/redact.ts';
import { readTextFile } from '../../settings/text-file.ts';
import { runExecPlugin, type PluginCredential } from './exec-plugin.ts';
import { toKubeconfig, type Connection } from './kubeconfig.ts';
import { trustOptions, withPemInline, type Access } from './tls.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
}

/** Short, since a connection that died silently while idle would cost its next request the whole time-out. */
const idleConnectionMs = 4000;
const tokenLimitMiB = 1;

/**
 * Sends single requests as one identity. The client library supplies proxies and auth providers; its API
 * classes are left aside, since they have no time-outs and drop fields of kinds that they do not know.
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

  /**
   * What a raw `http(s).request` to the server needs besides its URL and method: the agent, TLS, and the headers that
   * authenticate and impersonate. Ask for each request, since credentials are renewed.
   */
  async requestOptions(): Promise<RequestOptions> {
    try {
      const options = await this.authenticate(new URL(this.connection.cluster.server).protocol === 'https:');
      return { ...options, headers: { ...(options.headers as OutgoingHttpHeaders) } };
    } catch (error) {
      throw new Inconclusive(`Cannot use ${this.connection.origin}: ${messageOf(error)}`);
    }
  }

  /** Resolves on the response's headers. */
  async send({ method, path, body }: Request, signal: AbortSignal): Promise<IncomingMessage> {
    const url = new URL(this.connection.cluster.server + path);
    const options = await this.requestOptions();
    const payload = body && JSON.stringify(body);
    const headers: OutgoingHttpHeaders = {
      ...(options.headers as OutgoingHttpHeaders),
      Accept: 'application/json, */*',
      'User-Agent': 'reverify',
    };
    if (payload) {
      headers['Content-Type'] = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
      headers['Content-Length'] = Buffer.byteLength(payload);
    }
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      // A request that still waits for its proxy does not hear its own signal.
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      const dispatch = (): void => {
        let answered = false;
        const sent = (url.protocol === 'https:' ? https : http).request(
          url,
          { ...options, method, headers, signal },
          (response) => {
            answered = true;
            resolve(response);
          },
        );
        // A kept connection that the other side has closed meanwhile is no sign of an outage.
        sent.on('error', (error) => (sent.reusedSocket && !answered && !signal.aborted ? dispatch() : reject(error)));
        sent.end(payload);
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
