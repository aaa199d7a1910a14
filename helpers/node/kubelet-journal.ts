import { parseCpuSet } from './cpu-set.ts';

/** An extended regular expression for the lines that matter, so that a long journal is cut down on the node. */
export const tellingLines =
  'reserved-cpus|cpu setting|not available for exclusive|Started kubelet|command failed|Failed to start ContainerManager';

export interface KubeletStart {
  /** False when the journal does not reach back to a completed start. */
  started: boolean;
  /** The line on which the kubelet gave up. */
  failure?: string;
  /** Whether it logged that `--reserved-cpus` overwrites the other CPU reservations. */
  overwroteCpuSetting: boolean;
  reservedCpus?: number[];
  lines: string[];
}

/** Reads the last start in a kubelet's journal, in the printf style of Kubernetes 1.20 and earlier or the structured one. */
export function parseKubeletJournal(journal: string): KubeletStart {
  const telling = new RegExp(tellingLines);
  const processOf = (line: string): string | undefined => /\b[IWEF]\d{4} [\d:.]+ +(\d+) /.exec(line)?.[1];
  const all = journal.split(/\r?\n/).filter((line) => telling.test(line));
  const lastProcess = all.map(processOf).findLast(Boolean);
  const lines = all.filter((line) => processOf(line) === lastProcess);

  // `reservedPhysicalCPUs` also counts sibling threads, so it is not the answer.
  const reserving =
    /(?:reserved \d+ CPUs \("([\d,-]*)"\) not available for exclusive|not available for exclusive assignment".* reserved="?([\d,-]*))/;
  const [, oldStyle, newStyle] = lines.map((line) => reserving.exec(line)).findLast(Boolean) ?? [];
  const reserved = oldStyle ?? newStyle;
  return {
    started: lines.some((line) => /\] "?Started kubelet/.test(line)),
    failure: lines.findLast((line) => /command failed|Failed to start ContainerManager/.test(line)),
    overwroteCpuSetting: lines.some((line) =>
      line.includes('Option --reserved-cpus is specified, it will overwrite the cpu setting'),
    ),
    reservedCpus: reserved === undefined ? undefined : parseCpuSet(reserved),
    lines,
  };
}
