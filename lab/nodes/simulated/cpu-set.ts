/** Reads a Linux CPU list such as `0-1,4`. */
export function parseCpus(list: string): number[] | undefined {
  const cpus = new Set<number>();
  for (const part of list.split(',')) {
    const range = /^(\d{1,4})(?:-(\d{1,4}))?$/.exec(part);
    const [first, last] = [Number(range?.[1]), Number(range?.[2] ?? range?.[1])];
    if (!(first <= last)) return undefined;
    for (let cpu = first; cpu <= last; cpu++) cpus.add(cpu);
  }
  return [...cpus].sort((a, b) => a - b);
}

export function formatCpus(sorted: number[]): string {
  const firsts = sorted.filter((cpu) => !sorted.includes(cpu - 1));
  const lasts = sorted.filter((cpu) => !sorted.includes(cpu + 1));
  return firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`)).join(',');
}
