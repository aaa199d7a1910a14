// What of a secret may be printed by itself. Patterns stand in for parsers, since a Secret does not say its format.
import { isUtf8 } from 'node:buffer';
import { fromBytes, layersOf, toBytes } from './readings.ts';

export interface Part {
  text: string;
  /** A document or a line of one, whose fields are parts too. */
  hasFields: boolean;
}

interface Field {
  key: string;
  value: string;
}

/** Shorter lines and fields are mostly syntax and settings, which ordinary text has too. */
const shortest = { line: 16, field: 12 };
const deepestNesting = 4;
/** Such a field counts at any length. */
const credentialKey = /(pass(word|wd|phrase)?|pwd|secret|token|key|auth|credentials?)$/i;
/** The run has to be able to say which cluster a kubeconfig is for. */
const kubeconfigNameKey = /^(name|cluster|namespace|current-context|server)$/;

const fieldPatterns = [
  // A quoted string of JSON, YAML or ini, unless it is a key.
  /(?:("?)(?<![\w.-])(?<key>[\w.-]{1,80})\1[ \t]*[:=][ \t]*)?"(?<escaped>[^"\\\n]*(?:\\[^][^"\\\n]*)*)"(?<isKey>[ \t]*:)?/g,
  /\b(?<key>\w{1,80})'?[ \t]*[:=][ \t]*'(?<value>[^'\n]*(?:''[^'\n]*)*)'/g,
  // The rest of a line of YAML, ini or shell.
  /^[ \t-]*(?:export )?(?<key>[\w.-]{1,80})[ \t]*(?::[ \t]|=)[ \t]*(?<value>[^\s"'=].*)/gm,
  // One of several on a line, as in a connection string, a query or a YAML flow mapping.
  /(?<![\w.-])(?<key>[\w.-]{1,80})(?:: |=)(?<value>[^\s"',;&{}=][^\s,;&}]*)/g,
  /<(?<key>[\w.-]{1,80})>(?<value>[^<]+)<\//g,
];

function* fieldsOf(text: string): Generator<Field> {
  for (const pattern of fieldPatterns) {
    for (const { groups: { key = '', value = '', escaped, isKey } = {} } of text.matchAll(pattern)) {
      if (isKey) continue;
      yield { key, value };
      if (escaped) yield { key, value: fromBytes(layersOf(toBytes(escaped))[1]?.text ?? toBytes(escaped)) };
    }
  }
  for (const [, value = ''] of text.matchAll(/:\/\/[^\s/:@]*:([^\s/@]+)@/g)) yield { key: 'password', value };
}

/** Undefined unless all of it is the base64 of a text. */
export function decodedText(text: string): string | undefined {
  const bytes = text.length >= 8 && /^[\w+/-]+={0,2}$/.test(text) ? Buffer.from(text, 'base64') : undefined;
  return bytes && isUtf8(bytes) && !/(?![\t\r\n])\p{Cc}/u.test(bytes.toString()) ? bytes.toString() : undefined;
}

/** The secret itself, its long lines and fields, and the same of what these hold in base64. */
export function* partsOf(secret: string, depth = 0): Generator<Part> {
  const text = secret.trim();
  yield { text, hasFields: /\n|^[{[<]|^[\w.-]+: /.test(text) };
  if (depth >= deepestNesting) return;

  const isKubeconfig = /\bkind"?: ?"?Config\b/.test(text);
  const values = new Set<string>();
  for (const { key, value } of fieldsOf(text)) {
    if (isKubeconfig && kubeconfigNameKey.test(key)) continue;
    if (value.trim().length >= shortest.field || credentialKey.test(key)) values.add(value.trim());
  }
  for (const line of text.split(/[\r\n]+/).map((written) => written.trim().replace(/^- +/, '')))
    if (line.length >= shortest.line && line !== text)
      yield { text: line, hasFields: /^"?[\w.-]+"? *(:|=[^=])/.test(line) };

  const decoded = decodedText(text);
  // As in the "auth" of a pull secret, which is a user and a password.
  const password = decoded && /^[^\s:"]+:(\S.*)$/.exec(decoded)?.[1];
  for (const value of [...values, decoded, password]) if (value && value !== text) yield* partsOf(value, depth + 1);
}
