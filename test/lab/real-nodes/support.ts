import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect } from 'chai';
import { execaSync } from 'execa';
import type { Lab } from '../../../lab/index.ts';
import { processesOf, stillRunning } from '../support.ts';
import { ocJson } from '../../support/lab.ts';

const kernelSettings = [
  ...['vm/overcommit_memory', 'vm/panic_on_oom', 'kernel/panic', 'kernel/panic_on_oops'],
  ...['kernel/keys/root_maxkeys', 'kernel/keys/root_maxbytes', 'kernel/random/boot_id', 'net/ipv4/ip_forward'],
];

/** What a kubelet, a container runtime or a CNI plugin would change on a host that did not keep them in. */
export function hostState() {
  return {
    hostname: hostname(),
    settings: kernelSettings.map((name) => `${name}=${readFileSync(`/proc/sys/${name}`, 'utf8')}`),
    mounts: readFileSync('/proc/self/mountinfo', 'utf8').split('\n'),
    links: readdirSync('/sys/class/net'),
    routes: execaSync('ip', ['route', 'show', 'table', 'all']).stdout,
    namedNetworks: existsSync('/run/netns') ? readdirSync('/run/netns') : [],
  };
}

/** The host's cgroups whose path has this text in it. */
export function cgroupsWith(text: string): string[] {
  const find = ['/sys/fs/cgroup', '-ignore_readdir_race', '-type', 'd', '-path', `*${text}*`];
  return execaSync('find', find, { lines: true, reject: false }).stdout;
}

/** Notes all that a running lab holds, and returns the assertion that it has gone. */
export async function footprintOf(lab: Pick<Lab, 'dir' | 'oc' | 'kubeconfig'>) {
  const { clusterID } = (await ocJson(lab, ['get', 'clusterversion', 'version'])).spec;
  const inNodes = readdirSync('/proc').flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cgroup`, 'utf8').includes(clusterID) ? { pid: Number(pid) } : [];
    } catch {
      return [];
    }
  });
  expect(stillRunning(inNodes).join()).to.include('/kubelet').and.include('containerd-shim');
  expect(cgroupsWith(clusterID).join()).to.include('/kubepods');
  const processes = [...processesOf(lab.dir), ...inNodes];
  return {
    inNodes,
    supervisor: processesOf(lab.dir).find(({ command }) => command.includes('lifecycle/supervisor'))!.pid,
    expectGone() {
      expect(stillRunning(processes)).to.deep.equal([]);
      expect(cgroupsWith(clusterID)).to.deep.equal([]);
      expect(existsSync(lab.dir), lab.dir).to.equal(false);
    },
  };
}
