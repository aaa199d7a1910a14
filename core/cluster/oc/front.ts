// The server on loopback that a check's oc talks to, so that every request passes the gate.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../../scenario/outcomes.ts';
import type { Connection } from '../connection/kubeconfig.ts';
import type { ApiRequest } from './api-request.ts';
import { loopbackCertificate } from './certificate.ts';

/** Deals with the requests of one command. */
export interface Handler {
  answer(request: ApiRequest, response: ServerResponse): Promise<void>;
  /** For exec, attach and port-forward. */
  connect(request: ApiRequest, socket: Duplex): Promise<void>;
}

/** Other local users can reach the port, so each command has a token, which is good while it runs. */
export class Front {
  private readonly handlers = new Map<string, Handler>();
  private readonly sockets = new Set<Duplex>();

  private constructor(
    private readonly server: Server,
    private readonly cert: string,
  ) {
    server.on('connection', (socket: Duplex) =>
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket))),
    );
    server.on('request', (incoming, response) => {
      this.answer(incoming, response).catch((error: unknown) => fail(response, 502, messageOf(error)));
    });
    server.on('upgrade', (incoming, socket, head) => {
      socket.on('error', () => socket.destroy()).unshift(head);
      const connecting = this.handlerOf(incoming)?.connect(requestOf(incoming, Buffer.alloc(0)), socket);
      if (connecting) connecting.catch(() => socket.destroy());
      else socket.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    });
  }

  static async start(): Promise<Front> {
    const { key, cert } = await loopbackCertificate();
    // oc sends no token without TLS. Closing an idle connection could cross one of its writes.
    const server = createServer({ key, cert, keepAliveTimeout: 0 });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return new Front(server, cert);
  }

  /** How oc reaches the handler, until disposed. */
  admit(handler: Handler): Connection & Disposable {
    const token = randomBytes(32).toString('hex');
    this.handlers.set(`Bearer ${token}`, handler);
    const server = `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return {
      cluster: { server, 'certificate-authority-data': btoa(this.cert) },
      user: { token },
      origin: 'the front',
      [Symbol.dispose]: () => this.handlers.delete(`Bearer ${token}`),
    };
  }

  stop(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private handlerOf({ headers }: IncomingMessage): Handler | undefined {
    return this.handlers.get(headers.authorization ?? '');
  }

  private async answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const handler = this.handlerOf(incoming);
    if (!handler) return fail(response, 401, 'Unauthorized');
    await handler.answer(requestOf(incoming, await buffer(incoming)), response);
  }
}

function requestOf({ method = 'GET', url = '/', headers, headersDistinct }: IncomingMessage, body: Buffer): ApiRequest {
  // Joined with commas, two groups to impersonate would be read as one.
  const repeated = Object.entries(headersDistinct).filter(([, values = []]) => values.length > 1);
  return { method, url, headers: { ...headers, ...Object.fromEntries(repeated) }, body };
}

function fail(response: ServerResponse, code: number, message: string): void {
  const status = { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message };
  if (response.headersSent) response.destroy();
  else response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(status));
}
