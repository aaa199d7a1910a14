// An entry is a key that stands both for a node label and for a taint.
import type { Taint } from 'reverify';
import type { Labels, MachineSet } from 'reverify/machine-api';

/** The keys of each, in order. */
export type Entries = Record<'labels' | 'taints', string[]>;

export const labelsPath = ['spec', 'template', 'spec', 'metadata', 'labels'];
export const taintsPath = ['spec', 'template', 'spec', 'taints'];

export const labelsFor = (keys: string[]): Labels => Object.fromEntries(keys.map((key) => [key, 'true']));
export const taintFor = (key: string): Taint => ({ key, value: 'true', effect: 'NoSchedule' });

export function entriesOf({ spec: { template } }: MachineSet): Entries {
  return {
    labels: Object.keys(template.spec.metadata?.labels ?? {}).sort(),
    taints: (template.spec.taints ?? []).map(({ key }) => key).sort(),
  };
}
