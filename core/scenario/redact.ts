import { isUtf8 } from 'node:buffer';
import { KnownValues, shortestSecret } from './masking/known-values.ts';
import { partsOf, type Part } from './masking/parts.ts';
import { base64ReadingsOf, fromBytes, layersOf, toBytes, type Reading, type Span } from './masking/readings.ts';

const mask = '[redacted]';
const known = new KnownValues();
const seen = new Set<string>();
const seenInSecrets = new Set<string>();
/** Masking needs many times the memory of its text, so a long one is taken in windows. No Secret is longer than one. */
const windowChars = 2 * 1024 * 1024;
/** How far beyond a part's ends a secret is looked for. */
const marginChars = 16 * 1024;
/** A run masks its whole result again after every check. */
const recent = { answers: new Map<string, string>(), chars: 0, mostChars: 16_000_000 };

function forgetAnswers(): void {
  if (recent.answers.size > 0) recent.answers.clear();
  recent.chars = 0;
}

/** What a first group matches stays readable. */
const shapes = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /\bsha256~[\w-]{20,}/g,
  /\b(Bearer |Basic )(?=[a-z]*[A-Z\d])[\w.~+/=-]{16,}/g,
  /(:\/\/)[^ \t\r\n/@]+(?=@)/g,
  /((?:password|token|client-key-data|secret_?access_?key)"?[ \t]*[:=][ \t]*"?)[\w.~+/=-]{8,}/gi,
  /(\bauth"?: ?"?)(?=[a-z]*[A-Z\d])[\w+/]{12,}={0,2}/g,
  // So that masking twice changes nothing.
  /\[redacted\]/g,
];

function keepPart(part: Part): void {
  if (part.text.length < shortestSecret) return;
  known.add(part);
  forgetAnswers();
}

/** Marks a credential, so that it and its long lines and fields are masked wherever and however they turn up. */
export function keepSecret(secret: string | undefined): void {
  if (!secret || seen.has(secret)) return;
  seen.add(secret);
  for (const part of partsOf(secret)) keepPart(part);
}

/** Marks every value of a Secret. It may be one that a person wrote and no server has checked. */
export function keepSecretsOf(secret: object): void {
  const { type, data, stringData } = secret as { type?: unknown; data?: object | null; stringData?: object | null };
  for (const value of Object.values(stringData ?? {})) if (typeof value === 'string') keepSecret(value);
  for (const [key, value] of Object.entries(data ?? {})) {
    // Kubernetes puts the namespace's name beside every service account's token.
    if (typeof value !== 'string' || (type === 'kubernetes.io/service-account-token' && key === 'namespace')) continue;
    if (seenInSecrets.has(value)) continue;
    seenInSecrets.add(value);
    keepPart({ text: value, hasFields: false });
    const bytes = Buffer.from(value, 'base64');
    // The second is what atob gives.
    for (const text of [bytes.toString(), bytes.toString('latin1')])
      if (isUtf8(bytes)) keepSecret(text);
      else keepPart({ text, hasFields: false });
  }
}

function shapesIn(reading: Reading): Span[] {
  return shapes.flatMap((shape) =>
    [...reading.text.matchAll(shape)].map(({ 0: all, 1: readable = '', index }) =>
      reading.written([index + readable.length, index + all.length]),
    ),
  );
}

/** In order. `spare` is asked about each occurrence of a known value. */
function secretsIn(bytes: string, spare?: (found: string) => boolean): Span[] {
  const layers = layersOf(bytes);
  const values = [...layers, ...layers.slice(-1).flatMap(base64ReadingsOf)].flatMap((reading) => known.findIn(reading));
  // All are found before any is replaced, since masking one could hide the rest of another.
  const spans = [...values.filter((span) => !spare?.(bytes.slice(...span))), ...layers.flatMap(shapesIn)];
  return spans.sort(([one], [other]) => one - other);
}

function replaced(bytes: string, spans: Span[], [start, end]: Span): string {
  let [result, done] = ['', start];
  for (const [from, to] of spans) {
    if (to <= start || from >= end) continue;
    if (from >= done || result === '') result += bytes.slice(done, from) + mask;
    done = Math.max(done, to);
  }
  return fromBytes(result + bytes.slice(done, end));
}

function masked(text: string, spare?: (found: string) => boolean): string {
  if (text.length < shortestSecret) return text;
  if (text.length > windowChars) return redactPart(text, 0);
  const bytes = toBytes(text);
  const spans = secretsIn(bytes, spare);
  return spans.length === 0 ? text : replaced(bytes, spans, [0, bytes.length]);
}

/** `text.slice(from, to)`, masked at the cost of that part alone. A secret that the cut splits is masked too. */
export function redactPart(text: string, from: number, to = text.length): string {
  const betweenCharacters = (at: number): number => at + Number((text.codePointAt(at - 1) ?? 0) > 0xffff);
  let result = '';
  for (let at = from; at < to; at += windowChars) {
    const [start, end] = [betweenCharacters(at), betweenCharacters(Math.min(at + windowChars, to))];
    const before = toBytes(text.slice(Math.max(0, start - marginChars), start));
    const part = toBytes(text.slice(start, end));
    const bytes = before + part + toBytes(text.slice(end, end + marginChars));
    result += replaced(bytes, secretsIn(bytes), [before.length, before.length + part.length]);
  }
  return result;
}

export function redact(text: string): string {
  let answer = recent.answers.get(text);
  if (answer === undefined) {
    if (recent.chars > recent.mostChars) forgetAnswers();
    recent.answers.set(text, (answer = masked(text)));
    recent.chars += text.length;
  }
  return answer;
}

/** Fields of results, plans and Allure results that programs read. Any other field is taken for free text. */
const fixedFields = new Set([
  ...['status', 'interruptedBy', 'action', 'origin', 'mediaType', 'type', 'stage', 'source', 'mode', 'until'],
  ...['bug', 'id', 'required', 'title', 'component', 'cluster', 'version', 'release', 'platform', 'topology'],
  ...['cluster.name', 'clusters.name', 'labels.name', 'parameters.name'],
]);

function isProse(text: string): boolean {
  const isWord = (word: string): boolean => word.length <= 16 && /^(?:[A-Z-]?[a-z]{2,})+[.,:]?$/.test(word);
  return text.split(' ').every((word) => word.length < shortestSecret || isWord(word));
}

function redactField(text: string, key: string, within: string): string {
  const path = `${within}.${key}`;
  if (path !== 'charts.title' && (fixedFields.has(key) || fixedFields.has(path))) return text;
  // A proof finds a step by its name, so its words stay, though a credential that a spec has put among them does not.
  if (path === 'steps.name' || key === 'stoppedIn') return masked(text, isProse);
  return key === 'server' || key === 'link' ? masked(text, () => true) : redact(text);
}

/** A copy of a result or a plan, or a part of one, with its free text redacted. */
export function redactAll<T>(value: T): T {
  const copy = (item: unknown, key: string, within: string): unknown => {
    if (typeof item === 'string') return redactField(item, key, within);
    if (Array.isArray(item)) return item.map((element) => copy(element, key, within));
    if (typeof item !== 'object' || item === null) return item;
    return Object.fromEntries(Object.entries(item).map(([name, field]) => [name, copy(field, name, key)]));
  };
  return copy(JSON.parse(JSON.stringify(value)), '', '') as T;
}
