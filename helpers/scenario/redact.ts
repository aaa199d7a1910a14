const mask = '[redacted]';
const known = new Set<string>();
const shapes: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(-----END [A-Z ]*PRIVATE KEY-----|$)/g, mask],
  [/\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, mask],
  [/\bsha256~[\w-]{20,}/g, mask],
  [/\b(Bearer|Basic) (?=[a-z]*[A-Z\d])[\w.~+/=-]{16,}/g, `$1 ${mask}`],
  [/(:\/\/)[^\s/@]+@/g, `$1${mask}@`],
  [/((?:password|token|client-key-data|secret_?access_?key)\\?"?[ \t]*[:=][ \t]*\\?"?)[\w.~+/=-]{8,}/gi, `$1${mask}`],
];

/** Marks a credential, so that it is masked wherever it turns up. Very short values would mask ordinary words. */
export function keepSecret(secret: string | undefined): void {
  if (secret && secret.length >= 6) known.add(secret);
}

export function redact(text: string): string {
  let masked = text;
  for (const secret of known) masked = masked.replaceAll(secret, mask);
  return shapes.reduce((result, [shape, replacement]) => result.replace(shape, replacement), masked);
}

/** A copy of plain JSON with every string redacted. */
export function redactAll<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_key, item: unknown) => (typeof item === 'string' ? redact(item) : item)),
  ) as T;
}
