// Finds the credentials in what reverify reads and writes, so that they are masked from then on.
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { isRecord } from '../../settings/sources.ts';
import { keepSecret, keepSecretsOf } from '../redact.ts';
import { decodedText } from './parts.ts';

const passwordWords = String.raw`pass(?:word|wd|phrase)(?:_?hash)?|(?<![a-z])(?:pass|pwd)`;
/** Under these, the name of a Secret or of a method is as usual as a credential. */
const otherWords = String.raw`secret|token|auth|(?:api|access|account|private|secret)[_-]?key|key-data`;
const passwordKey = new RegExp(`(?:${passwordWords})$`, 'i');
const credentialKey = new RegExp(`(?:${passwordWords}|${otherWords})$`, 'i');

/** Each has the credential as its one group. Its length is bounded, since a longer match would overflow the stack. */
const patterns = [
  new RegExp(
    String.raw`(?:${passwordWords}|${otherWords})\\?["']?[ \t]*[:=][ \t]*\\?["']?([^\s"'\\,;&]{6,9999})`,
    'gi',
  ),
  /:\/\/[^\s/:@]*:([^\s/@]{1,9999})@/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----\s+([\w+/=\s]{1,9999})/g,
];
const dataUrl = /\bdata:[\w/+.;=-]*,([^\s"\\]+)/g;

/** How gzip's first bytes read in base64. */
const gzipStart = 'H4sI';
const deepestNesting = 4;
const largestFileBytes = 16 * 1024 * 1024;
/** A log may have a new token on each line. The rest are still masked where they stand beside their key. */
const mostPerText = 1000;

/** Made of words and short ids, as names, paths and settings are. */
function isName(text: string): boolean {
  const isWord = (piece: string): boolean => piece.length <= 32 && /^[A-Za-z][a-z]+(?:[A-Z][a-z]+)*$/.test(piece);
  const pieces = text.split(/[\s._/:-]+/);
  return pieces.some(isWord) && pieces.every((piece) => isWord(piece) || /^[a-z\d]{0,10}$/.test(piece));
}

/** Such as `$(PASSWORD)`, `{{.Token}}` or `<password>`. */
function isPlaceholder(text: string): boolean {
  return /^(?:\$[({]|\$[A-Za-z_]+$|\{\{|<|\[|\*+$)/.test(text);
}

/** As Ignition holds a file. */
function fileIn(url: string, payload: string): string {
  if (!url.includes(';base64,')) return unescape(payload);
  const bytes = Buffer.from(unescape(payload), 'base64');
  try {
    return (
      payload.startsWith(gzipStart) ? gunzipSync(bytes, { maxOutputLength: largestFileBytes }) : bytes
    ).toString();
  } catch {
    return '';
  }
}

function* credentialsIn(text: string, depth = 0): Generator<string> {
  for (const pattern of patterns)
    for (const [, value = ''] of text.matchAll(pattern))
      if (!isPlaceholder(value) && !/[({]/.test(value) && !isName(value)) yield value;
  if (depth >= deepestNesting) return;
  const decoded = decodedText(text);
  if (decoded) yield* credentialsIn(decoded, depth + 1);
  for (const [url, payload = ''] of text.matchAll(dataUrl)) {
    const found = [...credentialsIn(fileIn(url, payload), depth + 1)];
    // Once compressed, they cannot be told from the rest of the file.
    if (found.length > 0 && payload.startsWith(gzipStart)) yield payload;
    yield* found;
  }
}

/** In a file, a log or a command line. It takes one pass, and nothing is parsed. */
export function keepSecretsInText(text: string): void {
  const found = new Set<string>();
  for (const credential of credentialsIn(text)) if (found.add(credential).size >= mostPerText) break;
  // Copied, since a piece of a string keeps all of that string in memory.
  structuredClone(found).forEach(keepSecret);
}

/** In an object, a list, a table, a patch or a watch event. `plural` is that of its resource, since a patch has no kind. */
export function keepSecretsIn(content: unknown, plural?: string): void {
  const keepField = (key: string, text: string): void => {
    const isCertain =
      plural === 'oauthclients' ? /secrets?$/i.test(key) : passwordKey.test(key) && !text.startsWith('/');
    if ((isCertain || (credentialKey.test(key) && !isName(text))) && !isPlaceholder(text)) keepSecret(text);
    keepSecretsInText(text);
  };
  const search = (value: unknown, key: string): void => {
    if (typeof value === 'string') keepField(key, value);
    else if (Array.isArray(value)) for (const item of value) search(item, key);
    else if (isRecord(value)) {
      if (plural === 'secrets' || value.kind === 'Secret') keepSecretsOf({ ...value, ...patchedIn(value) });
      if (value.kind === 'Table') search(rowsOf(value), '');
      // An environment variable, a template's parameter and a step of a JSON patch give the key in a field of its own.
      const label = value.name ?? value.path;
      for (const [name, field] of Object.entries(value))
        if (name !== 'managedFields') search(field, name === 'value' && typeof label === 'string' ? label : name);
    }
  };
  search(content, '');
}

/** What a step of a JSON patch puts into a Secret. */
function patchedIn({ path, value }: Record<string, unknown>): object {
  const [, map, key] = typeof path === 'string' ? path.split('/') : [];
  return map ? { [map]: key === undefined ? value : { [key]: value } } : {};
}

/** By the names of their columns: `oc get oauthclients` has one called Secret. */
function rowsOf({ columnDefinitions: columns, rows }: Record<string, unknown>): object[] {
  if (!Array.isArray(columns) || !Array.isArray(rows)) return [];
  return (rows as { cells?: unknown[] }[]).map(({ cells }) =>
    Object.fromEntries((columns as { name: string }[]).map(({ name }, index) => [name, cells?.[index]])),
  );
}
