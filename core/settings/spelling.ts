import { closest } from 'fastest-levenshtein';

/** ` Did you mean X?` for the nearest valid spelling, ready to append to a sentence. */
export function didYouMean(written: string, valid: string[]): string {
  const folded = valid.map((spelling) => spelling.toLowerCase());
  return valid.length === 0 ? '' : ` Did you mean ${valid[folded.indexOf(closest(written.toLowerCase(), folded))]}?`;
}
