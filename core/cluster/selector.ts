export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export function isEmptySelector(selector: LabelSelector | undefined): boolean {
  return Object.keys(selector?.matchLabels ?? {}).length + (selector?.matchExpressions?.length ?? 0) === 0;
}

/** An empty selector matches everything here; some kinds say otherwise, and check that first. */
export function selects(selector: LabelSelector, labels: Record<string, string> = {}): boolean {
  const holds = ({ key, operator, values = [] }: NonNullable<LabelSelector['matchExpressions']>[number]): boolean => {
    const value = labels[key];
    const found = value !== undefined && (operator.endsWith('In') ? values.includes(value) : true);
    return operator === 'In' || operator === 'Exists' ? found : !found;
  };
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector.matchExpressions ?? []).every(holds)
  );
}
