import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent, request as send } from 'node:https';
import { join } from 'node:path';
import { parse } from 'yaml';
import { toKubeconfig } from '../../core/cluster/connection/kubeconfig.ts';
import { scratch } from './cli.ts';

/** The one cluster and user of a lab's kubeconfig. */
export function accessIn(kubeconfig: string) {
  const { clusters, users } = parse(readFileSync(kubeconfig, 'utf8'));
  return { cluster: clusters[0].cluster, user: users[0].user };
}

export function writeKubeconfig(access: { cluster: any; user: any }) {
  const path = join(scratch(), 'kubeconfig');
  writeFileSync(path, toKubeconfig(access));
  return path;
}

/** `lose` passes the request on and drops the answer. `handled` means that the function has answered, or never will. */
export type Meddling = (request: IncomingMessage, response: ServerResponse) => 'lose' | 'handled' | undefined;

/** A server on loopback in front of a lab's API, to count requests or to meddle with them. */
export async function startFront(labKubeconfig: string, meddle?: Meddling) {
  const { cluster, user } = accessIn(labKubeconfig);
  const [ca, cert, key] = [
    cluster['certificate-authority-data'],
    user['client-certificate-data'],
    user['client-key-data'],
  ].map(atob);
  const agent = new Agent({ ca, cert, key, keepAlive: true });
  const requests: { method: string; url: string; agent: string; atMs: number }[] = [];

  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, agent: headers['user-agent'], atMs: Date.now() });
    const fate = meddle?.(request, response);
    if (fate === 'handled') return;
    const forwarded = send(cluster.server + url, { method, headers, agent }, (answer) => {
      if (fate === 'lose') return void response.destroy();
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    response.on('close', () => response.writableFinished || forwarded.destroy());
    request.pipe(forwarded.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as any).port}`;

  return {
    url,
    requests,
    kubeconfig: writeKubeconfig({ cluster: { server: url }, user: {} }),
    dropConnections: () => server.closeAllConnections(),
    [Symbol.dispose]() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}
