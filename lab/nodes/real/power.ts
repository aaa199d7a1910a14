import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { signalGroup, type Children } from '../../lifecycle/processes.ts';
import type { MachineSpec } from '../machine.ts';
import { removeCgroups } from './cgroups.ts';
import { namespaceFlags, nodePath } from './prerequisites.ts';

/** What a node borrows from the host. */
interface Hardware {
  disk: string;
  kubelet: string;
  image: string;
  modelLogs: string;
  sockets: string;
  cgroups: string[];
  v1Hierarchies: string[];
}

/** One boot of a node: a process tree in namespaces of its own, which also ends when the supervisor dies. */
export interface Power {
  /** Resolves when the kubelet has been started. */
  on: Promise<void>;
  /** Resolves when its processes and cgroups have gone. Its mounts and links go with them. */
  off(): Promise<void>;
}

const script = fileURLToPath(new URL('power-on.sh', import.meta.url));
const bootMs = 120_000;

export function powerOn({ name, address }: MachineSpec, hardware: Hardware, children: Children): Power {
  const { disk, kubelet, image, modelLogs, sockets, cgroups, v1Hierarchies } = hardware;
  const args = [disk, kubelet, image, modelLogs, sockets, ...cgroups];
  const child = children.spawn('unshare', [...namespaceFlags, 'sh', script, ...args], {
    env: {
      PATH: nodePath.join(':'),
      NODE_NAME: name,
      NODE_ADDRESS: address,
      CGROUP_V1_HIERARCHIES: v1Hierarchies.join(' '),
    },
  });
  let lastWords = '';
  createInterface(child.stderr as Readable).on('line', (line) => console.error(`${name}: ${(lastWords = line)}`));
  const ended = once(child, 'close');
  let booting = true;
  const on = new Promise<void>((resolve, reject) => {
    const fail = (what: string): void => reject(new Error(`${name} ${what}. ${lastWords}`));
    child.stdout?.once('data', () => resolve());
    ended.then(() => fail('went off while it booted'), reject);
    setTimeout(() => fail(`did not boot within ${bootMs / 1000}s`), bootMs).unref();
  }).then(() => void (booting = false));

  async function off(): Promise<void> {
    // Only a node that is up listens. Ending that way, it is reaped by its parent.
    child.stdin?.destroy();
    if (booting && child.pid && child.exitCode === null && !child.signalCode) signalGroup(child.pid, 'SIGKILL');
    await removeCgroups(cgroups);
    await ended;
  }
  return { on, off };
}
