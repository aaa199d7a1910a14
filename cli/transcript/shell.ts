// As much of the shell's grammar as it takes to tell a plain command from one that needs a shell.
import { split } from 'shlex';

export interface Token {
  /** An operator, or a word without its quotes. */
  text: string;
  isOperator: boolean;
  /** The shell would put something else in its place. */
  expands: boolean;
  quoted: boolean;
}

const operator = /2>&1|<<<|<<-|[<>&|]{2}|\d?>|[<|&;()]/;
const piece = /\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\|&;<>()]/gs;
const token = new RegExp(String.raw`(?:\s|\\\n)+|#[^\n]*|(${operator.source})|((?:${piece.source})+)`, 'gsy');
const expansion = /`|\$[\w{(?@*#!$]/;

/** Undefined where the shell would ask for another line. */
export function tokenize(source: string): Token[] | undefined {
  const matches = [...source.matchAll(token)];
  if (matches.map(([text]) => text).join('') !== source) return undefined;
  const tokens = matches.flatMap(([, operator, word]): Token | [] => {
    if (operator) return { text: operator, isOperator: true, expands: false, quoted: false };
    return word ? wordOf(word) : [];
  });
  const last = tokens.at(-1);
  return last?.isOperator && ['|', '||', '&&'].includes(last.text) ? undefined : tokens;
}

function wordOf(source: string): Token {
  const pieces = source.match(piece) ?? [];
  const bare = pieces.map((text) => (text.length === 1 ? text : ' ')).join('');
  const inDoubleQuotes = pieces.some((text) => text.startsWith('"') && hasExpansion(text));
  return {
    text: pieces.map(unquoted).join(''),
    isOperator: false,
    expands: inDoubleQuotes || expansion.test(bare) || /\{([^{},]*,[^{}]*|\d+\.\.\d+)\}/.test(bare),
    quoted: bare.includes(' '),
  };
}

function unquoted(text: string): string {
  if (text.startsWith("$'")) return split(text).join('');
  if (text.startsWith("'")) return text.slice(1, -1);
  if (text.startsWith('"')) return text.slice(1, -1).replace(/\\\n|\\(["$`\\])/g, '$1');
  return text.replace(/^\\\n?/, '');
}

/** For text in double quotes, or in a heredoc whose delimiter is not quoted. */
export function hasExpansion(text: string): boolean {
  return expansion.test(text.replace(/\\./gs, ' '));
}

export function unescapeHeredoc(text: string): string {
  return text.replace(/\\\n|\\([$`\\])/g, '$1');
}

/** The tokens between the given operators. */
export function splitAt(tokens: Token[], ...operators: string[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.isOperator && operators.includes(token.text)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}
