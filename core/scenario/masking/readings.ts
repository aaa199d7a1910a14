// The ways to read a text in which a secret may hide. Texts here have one character for each UTF-8 byte, since
// percent-encoding and base64 encode bytes.

/** From its first position to just after its last. */
export type Span = [from: number, to: number];

export interface Reading {
  text: string;
  /** Where a span of this reading stands in the text as it was written. */
  written(span: Span): Span;
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function fromBytes(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

const mostLayers = 6;
const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const yamlEscapes: Record<string, string> = { N: '\x85', _: '\xa0', L: '\u2028', P: '\u2029' };

const codePoint = (digits: string, radix: number): string =>
  toBytes(String.fromCodePoint(Math.min(parseInt(digits, radix), 0x10ffff)));

/** Of JSON, JavaScript, YAML, shells, URLs, markup and terminals. Each pattern has one group. */
const escapes: [pattern: string, meaning: (group: string) => string][] = [
  [String.raw`((?:\\u[\da-fA-F]{4})+)`, (units) => toBytes(JSON.parse(`"${units}"`) as string)],
  [String.raw`\\U([\da-fA-F]{8})`, (hex) => codePoint(hex, 16)],
  [String.raw`(?:\\x|%)([\da-fA-F]{2})`, (hex) => String.fromCharCode(parseInt(hex, 16))],
  [String.raw`\\([0-3][0-7]{2})`, (octal) => String.fromCharCode(parseInt(octal, 8))],
  [String.raw`\\([0abfrtv])`, () => ' '],
  [String.raw`\\([eE])`, () => '\x1b'],
  [String.raw`\\(n)`, () => '\n'],
  [String.raw`\\(\r?\n) *`, () => ''],
  [String.raw`\\([^])`, (character) => (yamlEscapes[character] ? toBytes(yamlEscapes[character]) : character)],
  [String.raw`&#[xX]([\da-fA-F]{1,6});`, (hex) => codePoint(hex, 16)],
  [String.raw`&#(\d{1,7});`, (decimal) => codePoint(decimal, 10)],
  [`&(${Object.keys(entities).join('|')});`, (name) => entities[name] ?? ''],
  [String.raw`(\x1b)\[[\d;]*m`, () => ''],
];
const anyEscape = new RegExp(escapes.map(([pattern]) => pattern).join('|'), 'g');

/** With one layer of escapes undone, or undefined if it has none. */
function unescaped(outer: Reading): Reading | undefined {
  if (outer.text.search(anyEscape) < 0) return undefined;
  // No escape is shorter than its meaning.
  const [starts, ends] = [new Int32Array(outer.text.length), new Int32Array(outer.text.length)];
  let [text, read, filled] = ['', 0, 0];
  const copyUpTo = (end: number): void => {
    text += outer.text.slice(read, end);
    for (; read < end; filled++) {
      starts[filled] = read;
      ends[filled] = ++read;
    }
  };
  for (const match of outer.text.matchAll(anyEscape)) {
    copyUpTo(match.index);
    const group = match.findIndex((found, index) => index > 0 && found !== undefined);
    const meaning = escapes[group - 1]?.[1](match[group] ?? '') ?? '';
    text += meaning;
    starts.fill(read, filled, filled + meaning.length);
    read += match[0].length;
    ends.fill(read, filled, filled + meaning.length);
    filled += meaning.length;
  }
  copyUpTo(outer.text.length);
  return { text, written: ([from, to]) => outer.written([starts[from] ?? 0, ends[to - 1] ?? read]) };
}

/** The text as written, and after each layer of escapes. All count, since a secret may hold what looks like an escape. */
export function layersOf(text: string): Reading[] {
  const layers: Reading[] = [];
  let next: Reading | undefined = { text, written: (span) => span };
  while (next && layers.push(next) < mostLayers) next = unescaped(next);
  return layers;
}

function byteSet(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

/** Only the wanted bytes. Its `written` leads to the given text. */
function sifted(text: string, wanted: Uint8Array): Reading {
  const kept = Buffer.from(text, 'latin1');
  let count = 0;
  for (let at = 0; at < kept.length; at++) {
    const byte = kept[at] ?? 0;
    if (wanted[byte]) kept[count++] = byte;
  }
  // Worked out when asked for, since most texts hold no secret.
  let places: Int32Array | undefined;
  return {
    text: kept.toString('latin1', 0, count),
    written([from, to]) {
      if (!places) {
        places = new Int32Array(count);
        for (let at = 0, next = 0; at < text.length; at++) if (wanted[text.charCodeAt(at)]) places[next++] = at;
      }
      return [places[from] ?? 0, (places[to - 1] ?? 0) + 1];
    },
  };
}

// A plus is a space in a URL, and joins lines for util.inspect. Without C2, "\x85" may be a byte or a code point.
const essentialBytes = byteSet(/(?!["'`\\+\xc2])[!-~\x80-\xff]/);
const base64Bytes = byteSet(/[\w+/-]/);

/** What quoting, folding and indenting leave unchanged. Its `written` leads to the given text. */
export function essenceOf(text: string): Reading {
  return sifted(text, essentialBytes);
}

/** All of the text taken for base64, in each of the four positions at which an encoded part may begin. */
export function base64ReadingsOf(outer: Reading): Reading[] {
  const digits = sifted(outer.text, base64Bytes);
  return [0, 1, 2, 3].map((shift) => ({
    text: Buffer.from(digits.text.slice(shift), 'base64').toString('latin1'),
    written: ([from, to]) =>
      outer.written(digits.written([shift + Math.floor((from * 4) / 3), shift + Math.ceil((to * 4) / 3)])),
  }));
}
