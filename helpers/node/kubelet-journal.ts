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

/** The kubelet quotes other programs, even whole log lines of theirs. So only how its own message begins counts. */
const entry = /^(?:[^[]*\[\d+\]: )?[IWEF]\d{4} [\d:.]+ +(?<process>\d+) \S+\] (?<message>.*)/;
const messages = {
  flag: /^FLAG: --reserved-cpus=/,
  overwriting: /^"?Option --reserved-cpus is specified, it will overwrite the cpu setting/,
  overwritten: /^"?After cpu setting is overwritten/,
  // `reservedPhysicalCPUs` also counts sibling threads, so it is not the answer.
  reserving:
    /^(?:(?:\[cpumanager\] )?reserved \d+ CPUs \("([\d,-]*)"\) not available for exclusive|"Reserved CPUs not available for exclusive assignment".* reserved="?([\d,-]*))/,
  started: /^"?Started kubelet/,
  exit: /^(?:"command failed"|"?Failed to start ContainerManager)/,
};

/** Reads the last start in a kubelet's journal, in the printf style of Kubernetes 1.20 and earlier or the structured one. */
export function parseKubeletJournal(journal: string): KubeletStart {
  const all = journal.split(/\r?\n/).flatMap((line) => {
    const { process, message = '' } = entry.exec(line)?.groups ?? {};
    return Object.values(messages).some((known) => known.test(message)) ? [{ line, process, message }] : [];
  });
  const entries = all.filter(({ process }) => process === all.at(-1)?.process);
  const last = (known: RegExp): number => entries.findLastIndex(({ message }) => known.test(message));

  const [, oldStyle, newStyle] = messages.reserving.exec(entries[last(messages.reserving)]?.message ?? '') ?? [];
  const reserved = oldStyle ?? newStyle;
  return {
    started: last(messages.started) >= 0,
    failure: last(messages.exit) > last(messages.started) ? entries[last(messages.exit)]?.line : undefined,
    overwroteCpuSetting: last(messages.overwriting) >= 0,
    reservedCpus: reserved === undefined ? undefined : parseCpuSet(reserved),
    lines: entries.map(({ line }) => line),
  };
}
