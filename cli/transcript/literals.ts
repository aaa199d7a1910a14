// The only ways by which the transcript's text gets into code. Whatever it holds, it stays text.
import { variablesIn, type Text } from './text.ts';

/** Control and direction marks, and the separators that end a line of JavaScript. */
function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/gu, (mark) =>
    mark === '\n' ? mark : `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function stringLiteral(text: string): string {
  const quote = text.split("'").length > text.split('"').length ? '"' : "'";
  const escaped = text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`).replaceAll('\n', '\\n');
  return quote + visible(escaped) + quote;
}

function inTemplate(text: Text): string {
  return text
    .map((part) => {
      if (typeof part === 'string') return visible(part.replace(/[\\`]|\$(?=\{)/g, '\\$&'));
      return 'variable' in part ? `\${${part.variable}}` : '';
    })
    .join('');
}

/** An expression on one line. */
export function textLiteral(text: Text): string {
  const [variable] = variablesIn(text);
  if (!variable) return stringLiteral(text.filter((part) => typeof part === 'string').join(''));
  return text.length === 1 ? variable : `\`${inTemplate(text).replaceAll('\n', '\\n')}\``;
}

/** An expression that keeps the text's lines as they are, from the left margin. */
export function blockLiteral(text: Text): string {
  return `\`\\\n${inTemplate(text)}\``;
}

/** A template that `oc` splits into exactly these arguments. */
export function argumentsLiteral(words: Text[]): string {
  const rendered = words.map((word) => {
    const plain = inTemplate(word);
    return /^[^\s\\]+$/.test(plain) ? plain : `\${${textLiteral(word)}}`;
  });
  return `\`${rendered.join(' ')}\``;
}

/** What matches the text, as the source of a regular expression. The namespace is left as a hole. */
function patternOf(text: Text): Text {
  return text.map((part) => {
    if (typeof part === 'string') {
      const escaped = part.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
      return visible(escaped.replace(/ {2,}/g, ({ length }) => ` {${length}}`));
    }
    if ('pattern' in part) return part.pattern;
    return part.variable === 'image' ? '\\S+' : part;
  });
}

/** A regular expression for a whole line. */
export function lineLiteral(text: Text, flags = ''): string {
  const source = ['^', ...patternOf(text), flags ? ' *$' : '$'];
  if (source.every((part) => typeof part === 'string')) return `/${source.join('')}/${flags}`;
  return `new RegExp(${textLiteral(source)}${flags && `, '${flags}'`})`;
}

/** The bar keeps a line from being read as a directive to the compiler or the linter. */
export function quotation(lines: string[]): string[] {
  return lines
    .flatMap((line) => line.split('\n'))
    .map((line) => `// | ${visible(line.replaceAll('\t', '  '))}`.trimEnd());
}
