import { once } from 'node:events';
import { chmodSync, copyFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { expect } from 'chai';
import { execa } from 'execa';
import { split } from 'shlex';
import type { Lab } from '../../lab/index.ts';
import { root } from '../support/cli.ts';
import { npmEnv } from '../cli/installed-support.ts';

/** A folder that any user can enter. It goes when the tests end. */
export function openFolder(): string {
  const dir = mkdtempSync(join(tmpdir(), 'reverify-pod-'));
  process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
  chmodSync(dir, 0o755);
  return dir;
}

/** Follows the Containerfile's COPY and RUN lines in a folder, and returns the PATH of a pod with that image. */
export async function buildImage(lab: Lab): Promise<string> {
  const dir = openFolder();
  const [image, injected] = [join(dir, 'image'), join(dir, 'injected')];
  for (const folder of [image, injected]) mkdirSync(folder, { mode: 0o755 });

  const containerfile = readFileSync(join(root, 'ci/Containerfile'), 'utf8');
  for (const [, instruction, rest] of containerfile.matchAll(/^(COPY|RUN) (.*)$/gm)) {
    expect(rest, 'these lines run on the host, so they must keep to their folder').to.not.match(/(^|\s)\/|apt|dnf/);
    if (instruction === 'RUN') {
      await execa('sh', ['-c', rest], { cwd: image, env: npmEnv });
      continue;
    }
    const sources = rest.split(' ');
    const target = sources.pop()!;
    for (const source of sources) {
      cpSync(join(root, source), join(image, target, target.endsWith('/') ? basename(source) : ''), {
        recursive: true,
        filter: (path) => path !== join(root, 'reports/out'),
      });
    }
  }
  // What the base image and `cli: latest` provide. The originals may be in a home that the pod's user cannot read.
  const [, realOc] = split(readFileSync(lab.oc, 'utf8').match(/^exec .*$/m)![0]);
  copyFileSync(realOc, join(injected, 'oc'));
  copyFileSync(process.execPath, join(injected, 'node'));
  const bin = containerfile.match(/^ENV PATH=(.*?):/m)![1].replace(containerfile.match(/^WORKDIR (.*)/m)![1], image);
  return `${bin}:${injected}:/usr/bin:/bin`;
}

/** The only way to `api.lab.test`, which it takes for the lab. While it is shut, the cluster is out of reach. */
export async function startProxy(labPort: number) {
  const sockets = new Set<Duplex>();
  let isOpen = true;
  const server = createServer().on('connect', (request, client, head) => {
    if (!isOpen || request.url !== `api.lab.test:${labPort}`) return void client.destroy();
    const upstream = connect(labPort, '127.0.0.1');
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => [client, upstream].forEach((end) => end.destroy()));
    }
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    upstream.write(head);
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const shut = (): void => {
    isOpen = false;
    sockets.forEach((socket) => socket.destroy());
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    shut,
    open: (): void => void (isOpen = true),
    stop: (): void => {
      shut();
      server.close();
    },
  };
}
