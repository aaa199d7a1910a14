const factors: Record<string, number> = {
  ...{ '': 1, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12 },
  ...{ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40 },
};

/** A Kubernetes quantity in CPUs or bytes. */
export function parseQuantity(quantity = '0'): number {
  const [, digits, suffix = '?'] = /^(\d+\.?\d*|\.\d+)([A-Za-z]*)$/.exec(quantity) ?? [];
  const factor = factors[suffix];
  if (!factor) throw new Error(`quantities must match the regular expression, and "${quantity}" does not`);
  return Number(digits) * factor;
}
