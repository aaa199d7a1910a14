type Word = string | number | { stdout: string };

/** One argument, or in a list several. An earlier command's result stands for its output. */
export type Interpolated = Word | readonly Word[];

const letters: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };

function unescaped(raw: string): string {
  return raw.replace(
    /\\(?:x(\w{2})|u(\w{4})|u\{(\w+)\}|([^]))/g,
    (_all, x?: string, u?: string, wide?: string, letter = '') => {
      const code = x ?? u ?? wide;
      return code ? String.fromCodePoint(parseInt(code, 16)) : (letters[letter as string] ?? (letter as string));
    },
  );
}

function textOf(word: Word): string {
  const text: unknown = typeof word === 'object' ? word?.stdout : word;
  if (typeof text !== 'string' && typeof text !== 'number')
    throw new Error(
      `oc was given ${JSON.stringify(word)} as an argument, where it takes text, a number or a list of them.`,
    );
  return String(text);
}

/** As execa reads a template: written white space parts the arguments, and quotes mean nothing. */
export function argumentsOf({ raw }: TemplateStringsArray, values: Interpolated[]): string[] {
  const args: string[] = [];
  let isOpen = false;
  const add = (text: string): void => {
    args.push(isOpen ? `${args.pop()}${text}` : text);
    isOpen = true;
  };
  raw.forEach((literal, index) => {
    for (const [piece] of literal.matchAll(/(?:\\[^\n]|[^ \t\r\n\\])+|[ \t\r\n]+/g)) {
      if (/^[ \t\r\n]/.test(piece)) isOpen = false;
      else add(unescaped(piece));
    }
    if (index === values.length) return;
    [values[index] as Interpolated].flat().forEach((word, position) => {
      if (position > 0) isOpen = false;
      add(textOf(word));
    });
  });
  return args;
}
