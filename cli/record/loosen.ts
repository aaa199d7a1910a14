import { varying, withLooseColumns } from '../../core/markdown/varying.ts';

export interface Particulars {
  /** Values for which a variable stands, by its name. */
  variables: Map<string, string>;
  /** Other words that belong to this run or cluster, such as its nodes' names. */
  names: string[];
  /** What the author has typed is no accident. */
  specText: string;
  hasAges: boolean;
}

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** The lines with variables and `[..]` in place of what another run would print differently. */
export function loosened(lines: string[], { variables, names, specText, hasAges }: Particulars): string[] {
  const nameOf = new Map([...variables].map(([name, value]) => [value, name]));
  const known = [...nameOf.keys(), ...names]
    .filter((word) => word.length >= 4)
    .sort((one, other) => other.length - one.length);
  const pattern = new RegExp([...known.map(escaped), varying.source].join('|'), 'g');
  const replaced = lines.map((line) =>
    line.replace(pattern, (found, at: number) => {
      const name = nameOf.get(found);
      if (name && found) return /\w/.test(line[at + found.length] ?? '') ? `\${${name}}` : `$${name}`;
      return /^\w.{4}/.test(found) && specText.includes(found) ? found : '[..]';
    }),
  );
  return withLooseColumns(replaced, hasAges);
}
