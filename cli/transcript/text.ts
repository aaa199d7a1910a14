/** Text of the transcript, with holes: for a variable of the spec, or for whatever a pattern matches. */
export type Text = Part[];
export type Part = string | { variable: Variable } | { pattern: string };
export type Variable = 'namespace' | 'image';

/** Puts a part in place of each match. `partFor` may return the match, to keep it. */
export function carve(text: Text, pattern: RegExp, partFor: (match: string) => Part): Text {
  return text.flatMap((part) => {
    if (typeof part !== 'string') return part;
    const parts: Text = [];
    let from = 0;
    for (const { 0: match, index } of part.matchAll(pattern)) {
      const hole = partFor(match);
      if (hole === match) continue;
      parts.push(part.slice(from, index), hole);
      from = index + match.length;
    }
    return [...parts, part.slice(from)].filter((kept) => kept !== '');
  });
}

export function hasPattern(text: Text): boolean {
  return text.some((part) => typeof part !== 'string' && 'pattern' in part);
}

export function variablesIn(text: Text): Variable[] {
  return [...new Set(text.flatMap((part) => (typeof part !== 'string' && 'variable' in part ? part.variable : [])))];
}
