import type { Part } from './parts.ts';
import { PrefixTree } from './prefix-tree.ts';
import { essenceOf, layersOf, toBytes, type Reading, type Span } from './readings.ts';

/** Shorter values would mask ordinary words. */
export const shortestSecret = 6;

/** How much of a value that was cut short is masked: before an ellipsis, where the word ends, and wherever it stands. */
const shortestPiece = { beforeEllipsis: shortestSecret, atWordEnd: 12, anywhere: 64 };

function reversed(bytes: string): string {
  return Buffer.from(bytes, 'latin1').reverse().toString('latin1');
}

const ellipses = ['...', toBytes('…'), reversed(toBytes('…'))];

/** Finds values by their essence, whole or with one end cut off. */
export class KnownValues {
  private readonly heads = new PrefixTree();
  private readonly tails = new PrefixTree();
  /** These begin and end like ordinary text, with "apiVersion: v1" for one. */
  private readonly documents = new PrefixTree();
  /** Mostly quotes and spaces, so that too little essence is left to go by. */
  private readonly literals = new Set<string>();

  add({ text, hasFields }: Part): void {
    const bytes = toBytes(text);
    for (const layer of layersOf(bytes)) {
      const essence = essenceOf(layer.text).text;
      if (essence.length < shortestSecret) {
        this.literals.add(bytes);
        break;
      }
      (hasFields ? this.documents : this.heads).add(essence);
      if (!hasFields) this.tails.add(reversed(essence));
    }
  }

  /** As spans of the text as it was written. */
  findIn(reading: Reading): Span[] {
    const { text } = reading;
    const essence = essenceOf(text);
    const mirror = ([from, to]: Span): Span => [essence.text.length - to, essence.text.length - from];
    const after = (span: Span): string => {
      const [, to] = essence.written(span);
      return text.slice(to, to + 3);
    };
    const before = (span: Span): string => {
      const [from] = essence.written(mirror(span));
      return reversed(text.slice(Math.max(0, from - 3), from));
    };
    const found = [
      ...scan(this.heads, essence.text, after, shortestPiece.atWordEnd),
      ...scan(this.tails, reversed(essence.text), before, shortestPiece.atWordEnd).map(mirror),
      ...scan(this.documents, essence.text, after, shortestPiece.anywhere),
    ].map((span) => essence.written(span));
    for (const literal of this.literals)
      for (let at = text.indexOf(literal); at >= 0; at = text.indexOf(literal, at + 1))
        found.push([at, at + literal.length]);
    return found.map((span) => reading.written(span));
  }
}

function scan(values: PrefixTree, essence: string, beyond: (span: Span) => string, atWordEnd: number): Span[] {
  const isCutShort = (at: number, length: number): boolean => {
    if (length < shortestPiece.beforeEllipsis) return false;
    const next = beyond([at, at + length]);
    return (
      length >= shortestPiece.anywhere || ellipses.includes(next) || (length >= atWordEnd && !/^[-./]?\w/.test(next))
    );
  };
  const found: Span[] = [];
  for (let at = 0; at + shortestSecret <= essence.length; at++) {
    const match = values.match(essence, at);
    if (!match) continue;
    const length = isCutShort(at, match.begun) ? match.begun : match.whole;
    if (length > 0) found.push([at, at + length]);
    // Not to the very end, where another value may overlap this one.
    at += Math.max(0, length - shortestPiece.anywhere);
  }
  return found;
}
