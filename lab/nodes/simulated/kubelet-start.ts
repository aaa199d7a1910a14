// What a kubelet makes of its configuration when it starts, and what it logs about that.
import { parse } from 'yaml';
import type { Labels } from '../../api/kinds.ts';
import type { Era, Release } from '../../eras.ts';
import { formatCpus, parseCpus } from './cpu-set.ts';
import { parseQuantity } from './quantity.ts';

export const onlineCpus = [0, 1, 2, 3];
const memoryKi = 16_093_696;
const storageKi = 125_293_548;

export interface KubeletState {
  capacity: Labels;
  allocatable: Labels;
  /** The CPUs that the static policy may give to one pod alone. */
  exclusiveCpus: number[];
}

interface Configuration {
  reservedSystemCPUs?: string;
  cpuManagerPolicy?: string;
  systemReserved?: Labels;
  kubeReserved?: Labels;
  evictionHard?: Labels;
  maxPods?: number;
}

type Say = (source: string, message: string) => void;

function showMap(map: Labels | undefined, era: Era): string {
  const entries = Object.entries(map ?? {}).sort();
  if (era === '4.3') return `"map[${entries.map((entry) => entry.join(':')).join(' ')}]"`;
  return JSON.stringify(map ? Object.fromEntries(entries) : null);
}

/** The unit turns the node-sizing file into a flag, and a flag beats kubelet.conf. */
function reservedByFlag(sizing: string): Labels {
  const value = (name: string): string => new RegExp(`^SYSTEM_RESERVED_${name}=(.*)$`, 'm').exec(sizing)?.[1] ?? '0';
  return { cpu: value('CPU'), memory: value('MEMORY'), 'ephemeral-storage': value('ES') };
}

/** An explicit CPU list overrides both CPU reservations. */
function applyReservedCpus(config: Configuration, list: string, era: Era, say: Say): number[] {
  const cpus = parseCpus(list);
  if (!cpus) throw new Error(`unable to parse reserved-cpus list: "${list}"`);
  if (!cpus.every((cpu) => onlineCpus.includes(cpu))) {
    throw new Error(
      era === '4.3'
        ? `Invalid cpuset "${list}" specified by --reserved-cpus`
        : `reserved-cpus: ${formatCpus(cpus)} is not a subset of online-cpus: ${formatCpus(onlineCpus)}`,
    );
  }
  const maps = (): string => {
    const [kube, system] = [showMap(config.kubeReserved, era), showMap(config.systemReserved, era)];
    return era === '4.3'
      ? `KubeReserved=${kube}, SystemReserved=${system}`
      : `kubeReserved=${kube} systemReserved=${system}`;
  };
  const before = 'Option --reserved-cpus is specified, it will overwrite the cpu setting in';
  const after = 'After cpu setting is overwritten';
  say(
    'server.go:795',
    era === '4.3' ? `${before} ${maps()}.` : `"${before} KubeReserved and SystemReserved" ${maps()}`,
  );
  delete config.kubeReserved?.cpu;
  config.systemReserved = { ...config.systemReserved, cpu: String(cpus.length) };
  say('server.go:803', era === '4.3' ? `${after}, ${maps()}` : `"${after}" ${maps()}`);
  return cpus;
}

/** Throws where the real kubelet exits. */
export function startKubelet(release: Release, files: { config?: string; sizing?: string }, say: Say): KubeletState {
  const { era } = release;
  const version = `v${release.kubernetes}`;
  say('flags.go:64', 'FLAG: --config="/etc/kubernetes/kubelet.conf"');
  say('flags.go:64', 'FLAG: --reserved-cpus=""');
  say('server.go:529', era === '4.3' ? `Version: ${version}` : `"Kubelet version" kubeletVersion="${version}"`);
  // Profiles without the machine-config model run on the kubelet's defaults.
  const config = parse(files.config ?? '{}') as Configuration;
  if (files.sizing) config.systemReserved = reservedByFlag(files.sizing);
  const listed = config.reservedSystemCPUs ? applyReservedCpus(config, config.reservedSystemCPUs, era, say) : undefined;

  const reserved = (resource: string): number =>
    parseQuantity(config.systemReserved?.[resource]) + parseQuantity(config.kubeReserved?.[resource]);
  const thresholds = config.evictionHard ?? { 'memory.available': '100Mi', 'nodefs.available': '10%' };
  const allocatableKi = (resource: string, capacityKi: number, signal: string): number => {
    const threshold = thresholds[signal];
    const evictionKi = threshold?.endsWith('%')
      ? (capacityKi * parseFloat(threshold)) / 100
      : parseQuantity(threshold) / 1024;
    return Math.floor(capacityKi - reserved(resource) / 1024 - evictionKi);
  };
  const freeMillis = Math.round((onlineCpus.length - reserved('cpu')) * 1000);
  const freeKi = allocatableKi('memory', memoryKi, 'memory.available');
  const freeStorageKi = allocatableKi('ephemeral-storage', storageKi, 'nodefs.available');
  if (Math.min(freeMillis, freeKi, freeStorageKi) < 0)
    throw new Error('invalid Node Allocatable configuration: reservation > capacity');

  const policy = config.cpuManagerPolicy ?? 'none';
  if (policy !== 'none' && policy !== 'static') throw new Error(`unknown policy: "${policy}"`);
  const kept = listed ?? onlineCpus.slice(0, Math.ceil(reserved('cpu')));
  if (policy === 'static') {
    const set = `"${formatCpus(kept)}"`;
    say(
      'policy_static.go:185',
      era === '4.3'
        ? `[cpumanager] reserved ${kept.length} CPUs (${set}) not available for exclusive assignment`
        : `"Reserved CPUs not available for exclusive assignment" reservedSize=${kept.length} reserved=${set} reservedPhysicalCPUs=${set}`,
    );
  }
  say('server.go:1262', era === '4.3' ? 'Started kubelet' : '"Started kubelet"');

  const pods = String(config.maxPods ?? 110);
  return {
    capacity: { pods, cpu: String(onlineCpus.length), memory: `${memoryKi}Ki`, 'ephemeral-storage': `${storageKi}Ki` },
    allocatable: { pods, cpu: `${freeMillis}m`, memory: `${freeKi}Ki`, 'ephemeral-storage': `${freeStorageKi}Ki` },
    exclusiveCpus: policy === 'static' ? onlineCpus.filter((cpu) => !kept.includes(cpu)) : [],
  };
}
