import { type Node } from 'reverify';
import { parseQuantity } from 'reverify/domain';
import { parseCpuSet } from './cpu-set.ts';
import type { KubeletSettings } from './kubelet-conf.ts';

const mebibyte = 1024 * 1024;

type Reservable = 'memory' | 'ephemeral-storage';

/** The hard eviction signal that counts against each, and the kubelet's default for it. */
const evictionSignals = {
  memory: ['memory.available', '100Mi'],
  'ephemeral-storage': ['nodefs.available', '10%'],
} as const;

/** A kubelet that is told to reserve a CPU its machine lacks never starts, and only SSH brings that node back. */
export function reservableCpus(nodes: Node[], preferred: string): number[] {
  // On Power and Z the CPUs that are online need not be numbered without gaps. CPU 0 always is online.
  const gapless = nodes.every((node) => !/ppc|s390/.test(node.status?.nodeInfo?.architecture ?? ''));
  const fewest = Math.min(...nodes.map(cpuCount));
  const present = parseCpuSet(preferred).filter((cpu) => cpu < (gapless ? fewest : 1));
  return present.length > 0 && present.length < fewest ? present : [0];
}

export function cpuCount(node: Node): number {
  return parseQuantity(node.status?.capacity?.cpu);
}

/** Capacity less allocatable: what the running kubelet keeps from pods. */
export function withheld({ status }: Node, resource: 'cpu' | Reservable): number {
  return parseQuantity(status?.capacity?.[resource]) - parseQuantity(status?.allocatable?.[resource]);
}

/** More than any of the nodes withholds now, so that a reservation that is ignored cannot look honoured. */
export function largerMemoryReservation(nodes: Node[]): string {
  return `${Math.ceil(Math.max(...nodes.map((node) => withheld(node, 'memory') - hugePages(node))) / mebibyte) + 256}Mi`;
}

/** On most releases the reservation is not in kubelet.conf, so it is worked out from allocatable. */
export function systemReservedOf(node: Node, resource: Reservable, conf: KubeletSettings): string {
  // Rounded, since the kubelet works out a percentage threshold in single precision.
  return `${Math.round((withheld(node, resource) - overhead(node, resource, conf)) / mebibyte)}Mi`;
}

/** What a kubelet with this configuration withholds besides `systemReserved`, in bytes. */
function overhead(node: Node, resource: Reservable, conf: KubeletSettings): number {
  const { kubeReserved, evictionHard, mergeDefaultEvictionSettings } = conf as Record<
    string,
    Record<string, string> | undefined
  >;
  const [signal, byDefault] = evictionSignals[resource];
  const threshold = evictionHard?.[signal] ?? (evictionHard && !mergeDefaultEvictionSettings ? '0' : byDefault);
  const eviction = threshold.endsWith('%')
    ? (parseQuantity(node.status?.capacity?.[resource]) * parseFloat(threshold)) / 100
    : parseQuantity(threshold);
  return eviction + parseQuantity(kubeReserved?.[resource] ?? 0) + (resource === 'memory' ? hugePages(node) : 0);
}

function hugePages({ status }: Node): number {
  const pools = Object.entries(status?.capacity ?? {}).filter(([resource]) => resource.startsWith('hugepages-'));
  return pools.reduce((total, [, size]) => total + parseQuantity(size), 0);
}
