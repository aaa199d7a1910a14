import { Inconclusive } from 'reverify';

/** Linux is built for at most 8192 CPUs. */
const highestCpu = 8191;

/** Reads a Linux CPU list such as `0-2,24`, into ascending numbers. */
export function parseCpuSet(list: string): number[] {
  const cpus = new Set<number>();
  for (const part of list.trim() === '' ? [] : list.split(',')) {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    if (first === undefined || Number(first) > Number(last) || Number(last) > highestCpu)
      throw new Inconclusive(`"${list}" is not a CPU list.`);
    for (let cpu = Number(first); cpu <= Number(last); cpu++) cpus.add(cpu);
  }
  return [...cpus].sort((one, other) => one - other);
}
