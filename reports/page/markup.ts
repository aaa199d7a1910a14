// HTML that means the same however often its entities are decoded, because it has none. Spyglass decodes a page once
// before it parses it, which turns `&lt;` into markup.
import { printable, webLink } from '../text.ts';

export class Markup {
  constructor(readonly source: string) {}
}

type Value = Markup | string | number | false | undefined | Value[];

/** An empty comment keeps `<` from starting a tag and `&` from starting an entity, and adds no text. */
function asContent(text: string): string {
  return printable(text).replace(/[<&]/g, '$&<!---->');
}

/** An attribute has no exact spelling for these, so it gets look-alikes. Use it for hints, not for evidence. */
function asAttribute(text: string): string {
  return printable(text).replaceAll('"', '＂').replaceAll('&', '＆').replaceAll('<', '＜');
}

function write(value: Value, escape: (text: string) => string): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map((item) => write(item, escape)).join('');
  return value === false || value === undefined ? '' : escape(String(value));
}

/** Whatever is not Markup goes in as text. Attributes must be in double quotes. */
export function markup(parts: TemplateStringsArray, ...values: Value[]): Markup {
  let inTag = false;
  const written = parts.map((part, index) => {
    if (/[<>]/.test(part)) inTag = part.lastIndexOf('<') > part.lastIndexOf('>');
    return part + write(values[index], inTag ? asAttribute : asContent);
  });
  return new Markup(written.join(''));
}

/** Plain text unless the address is safe. `&a` is written as `&%61`, which a server reads alike. */
export function externalLink(url: string | undefined, text: string): Markup {
  const href = webLink(url)
    ?.replace(/"|&(?=#)/g, encodeURIComponent)
    .replace(/(?<=&)[a-z0-9]/gi, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return href ? markup`<a href="${new Markup(href)}" target="_blank" rel="noreferrer">${text}</a>` : markup`${text}`;
}

/** JSON that may stand in a script element. */
export function inlineJson(value: unknown): Markup {
  return new Markup(JSON.stringify(value).replaceAll('<', '\\u003c').replaceAll('&', '\\u0026'));
}
