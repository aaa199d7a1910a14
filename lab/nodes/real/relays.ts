// No link joins a node to the host. The API server and a kubelet reach each other through Unix sockets.
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import http from 'node:http';
import net, { type Socket } from 'node:net';
import type { Duplex } from 'node:stream';

/** A folder for sockets. Their paths go through its descriptor, because a socket's path may have only 107 bytes. */
class SocketFolder {
  private readonly descriptor: number;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    this.descriptor = openSync(folder, 'r');
  }

  pathOf(name: string): string {
    return `/proc/self/fd/${this.descriptor}/${name}`;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

function splice(one: Duplex, other: Duplex): void {
  one.on('error', () => other.destroy()).pipe(other);
  other.on('error', () => one.destroy()).pipe(one);
}

function toLoopback(port: number): Socket {
  return net.connect({ host: '127.0.0.1', port, noDelay: true });
}

/** The host's ends of the sockets that init.sh relays inside a node. */
export class NodeSockets {
  private readonly sockets: SocketFolder;
  private readonly servers: net.Server[];

  constructor(
    readonly folder: string,
    apiPort: number,
    registry: http.Server,
  ) {
    this.sockets = new SocketFolder(folder);
    this.servers = [
      net.createServer((client) => splice(client, toLoopback(apiPort))).listen(this.sockets.pathOf('api')),
      net.createServer((client) => registry.emit('connection', client)).listen(this.sockets.pathOf('registry')),
    ];
  }

  dialKubelet(): Socket {
    return net.connect(this.sockets.pathOf('kubelet'));
  }

  close(): void {
    for (const server of this.servers) server.close();
    this.sockets.close();
  }
}

/** The proxy through which the API server dials nodes. It knows the real ones, and the simulated ones on loopback. */
export async function serveEgress(folder: string, name: string, byAddress: Map<string, NodeSockets>): Promise<void> {
  const server = http.createServer().on('connect', ({ url = '' }, client) => {
    const [address = '', port] = url.split(':');
    const node = address === '127.0.0.1' ? toLoopback(Number(port)) : byAddress.get(address)?.dialKubelet();
    const refuse = (): void => void client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    client.on('error', () => node?.destroy());
    if (!node) return refuse();
    node.once('error', refuse).once('connect', () => {
      node.off('error', refuse);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(client, node);
    });
  });
  await once(server.listen(new SocketFolder(folder).pathOf(name)), 'listening');
}
