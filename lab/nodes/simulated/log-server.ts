import { once } from 'node:events';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Credentials } from '../../api/client.ts';
import type { Informer } from '../../api/informer.ts';
import type { Pod } from '../../api/kinds.ts';
import type { ModelLogs } from '../../cluster/operator-pods.ts';
import type { PodRunner } from './pod-runner.ts';

function lastLines(text: string, count: string): string {
  const lines = text.split(/(?<=\n)/);
  return lines.slice(Math.max(0, lines.length - Number(count))).join('');
}

/** The one kubelet endpoint that pods/log needs, for all simulated nodes. Returns its port. */
export async function serveLogs(
  tls: Credentials,
  view: Informer<Pod>,
  runner: PodRunner,
  logs: ModelLogs,
): Promise<number> {
  const server = https.createServer({ ...tls, requestCert: true }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'https://kubelet');
    const [, key = '', container = ''] = /^\/containerLogs\/([^/]+\/[^/]+)\/([^/]+)$/.exec(pathname) ?? [];
    const pod = view.get(key);
    if (!pod) return void response.writeHead(404).end('A simulated kubelet serves only the logs of its pods.\n');
    if (!runner.machineOf(pod)) return void request.socket.destroy();

    const command = runner.commandOf(pod, container);
    const tail = searchParams.get('tailLines');
    const soFar = command ? Buffer.concat(command.output) : logs.read(pod);
    response.flushHeaders();
    response.write(tail === null ? soFar : lastLines(soFar.toString(), tail));
    if (!command || searchParams.get('follow') !== 'true') return void response.end();
    const follower = (chunk: Buffer): void => void response.write(chunk);
    command.followers.add(follower);
    response.on('close', () => command.followers.delete(follower));
    void command.ended.then(() => response.end());
  });
  // The API server reuses idle connections, and does not always retry one that was closed under it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
