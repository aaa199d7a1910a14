// Text from a cluster stays text in every format.
import { createHash } from 'node:crypto';

/** Spells out what XML forbids, a terminal would obey, or would reorder the text around it. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** For content and for quoted attributes, in HTML and XML. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function shorten(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).replace(/\p{Cs}$/u, '')}…`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The address if it is safe to link to; `javascript:` is not. */
export function webLink(link: string | undefined): string | undefined {
  return link && /^https?:\/\//i.test(link) && URL.canParse(link) ? new URL(link).href : undefined;
}

export function formatTime(epochMs: number): string {
  return `${new Date(epochMs).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** A name for content, in the form that Allure gives its ids. Not a security measure. */
export function md5(content: string | Buffer): string {
  return createHash('md5').update(content).digest('hex');
}
