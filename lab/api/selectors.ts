import type { Labels } from './kinds.ts';

export interface Selector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** As in OpenShift's operators, an empty or absent selector matches nothing. */
export function selects(selector: Selector | undefined, labels: Labels = {}): boolean {
  const terms = [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => labels[key] === value),
    ...(selector?.matchExpressions ?? []).map(({ key, operator, values = [] }) => {
      const listed = values.some((value) => value === labels[key]);
      return { In: listed, NotIn: !listed, Exists: key in labels, DoesNotExist: !(key in labels) }[operator];
    }),
  ];
  return terms.length > 0 && terms.every(Boolean);
}
