import { Inconclusive } from '../scenario/outcomes.ts';

const decimalExponents: Record<string, number> = { n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const binarySuffixes = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** `1500m` is 1.5 and `1Ki` is 1024. The client library's parser lacks exponents and fractions with binary suffixes. */
export function parseQuantity(quantity: string | number | undefined): number {
  const [, number, suffix = ''] =
    /^([+-]?(?:\d+\.?\d*|\.\d+))([eE][+-]?\d+|[KMGTPE]i|[numkMGTPE])?$/.exec(String(quantity)) ?? [];
  if (number === undefined) throw new Inconclusive(`"${quantity}" is not a Kubernetes quantity.`);
  if (binarySuffixes.includes(suffix)) return Number(number) * 1024 ** (binarySuffixes.indexOf(suffix) + 1);
  // Through the text, so that 100m is exactly 0.1.
  return Number(`${number}e${decimalExponents[suffix] ?? suffix.slice(1)}`);
}
