import type { ChildProcess } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { timestamp, type Container, type Pod } from '../../api/kinds.ts';
import { signalGroup, type Children } from '../../lifecycle/processes.ts';
import { findOnPath } from '../../programs/find.ts';
import { formatCpus } from './cpu-set.ts';
import type { ContainerState } from './pod-status.ts';

/** Commands run on the lab's host, so their PATH has text filters and nothing like rm or systemctl. */
const hostPrograms =
  'awk base64 bash cut date echo env false grep head printf sed seq sh sleep sort tail test tr true uniq wc';

/** One container's command, running or ended. */
export class Command {
  state: ContainerState;
  readonly output: Buffer[] = [];
  readonly ended: Promise<void>;
  readonly followers = new Set<(chunk: Buffer) => void>();

  constructor(private readonly child: ChildProcess) {
    const startedAt = timestamp();
    this.state = { running: { startedAt } };
    child.stdout?.on('data', (chunk: Buffer) => {
      this.output.push(chunk);
      for (const follower of this.followers) follower(chunk);
    });
    child.on('error', console.error);
    this.ended = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        const exitCode = signal ? 128 + constants.signals[signal] : (code ?? 128);
        const reason = exitCode === 0 ? 'Completed' : 'Error';
        this.state = { terminated: { exitCode, reason, startedAt, finishedAt: timestamp() } };
        resolve();
      });
    });
  }

  kill(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null) signalGroup(pid, 'SIGKILL');
  }
}

/** Runs containers' commands in the host's sh, with stand-ins that show them a node's folder as its disk. */
export class Shell {
  private readonly bin: string;

  constructor(
    private readonly folder: string,
    private readonly children: Children,
  ) {
    this.bin = path.join(folder, 'bin');
    mkdirSync(this.bin, { recursive: true });
    const standIns = new URL('stand-ins/', import.meta.url);
    for (const name of readdirSync(standIns)) {
      copyFileSync(new URL(name, standIns), path.join(this.bin, name));
      chmodSync(path.join(this.bin, name), 0o755);
    }
    for (const name of [...hostPrograms.split(' '), 'cat']) {
      const program = findOnPath(name, { PATH: `/usr/bin:/bin:${process.env.PATH}` });
      if (program) symlinkSync(program, path.join(this.bin, name === 'cat' ? '.host-cat' : name));
    }
  }

  run(pod: Pod, container: Container, disk: string, cpus: number[]): Command {
    const root = path.join(this.folder, `${pod.metadata.uid}-${container.name}`);
    mkdirSync(root, { recursive: true });
    const status = path.join(root, '.status');
    writeFileSync(status, `Name:\tcat\nState:\tR (running)\nCpus_allowed_list:\t${formatCpus(cpus)}\n`);
    for (const { name, mountPath } of container.volumeMounts ?? []) {
      const hostPath = pod.spec.volumes?.find((volume) => volume.name === name)?.hostPath?.path;
      // Only mounts at the top, such as /host: a deeper one could lead through another.
      if (hostPath && /^\/[\w-]+$/.test(mountPath)) symlinkSync(path.join(disk, hostPath), path.join(root, mountPath));
    }
    const env = {
      ...Object.fromEntries((container.env ?? []).map(({ name, value = '' }) => [name, value])),
      ...{ PATH: this.bin, LAB_ROOT: root, LAB_DISK: disk, LAB_PROCESS_STATUS: status },
    };
    // In a command, the kubelet takes $$ for an escaped $.
    const words = [...(container.command ?? []), ...(container.args ?? [])].map((word) => word.split('$$').join('$'));
    const child = this.children.spawn('/bin/sh', ['-c', 'exec "$@" 2>&1', 'sh', ...words], {
      cwd: root,
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const command = new Command(child);
    void command.ended.then(() => rmSync(root, { recursive: true, force: true }));
    return command;
  }
}
