function isMap(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Maps merge key by key; anything else in `overlay` replaces what `base` has. */
export function mergeDeeply(base: object, overlay: object): Record<string, unknown> {
  const merged: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(overlay) as [string, unknown][]) {
    const under = merged[key];
    merged[key] = isMap(under) && isMap(value) ? mergeDeeply(under, value) : value;
  }
  return merged;
}
