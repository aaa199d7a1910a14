// Tells apart, in pasted text, what was typed, what it printed, and what the reporter wrote around it.
import { stripVTControlCharacters } from 'node:util';
import { UsageError } from '../../core/scenario/outcomes.ts';
import { hasExpansion, tokenize, unescapeHeredoc, type Token } from './shell.ts';

export interface Command {
  line: number;
  /** Empty where the command was written without one. */
  prompt: string;
  /** As pasted, with continuation lines and heredoc. */
  typed: string[];
  /** Without the heredoc's operator and delimiter. */
  tokens: Token[];
  heredoc?: { text: string; expands: boolean };
  output: string[];
}

export type Entry = Command | { prose: string };

const place = String.raw`\[[^\]]*[@ ~][^\]]*\] ?|[\w.-]+@[\w.-]+(?:[: ][^\s$#%]*)? ?|(?:ba)?sh-[\d.]+|[~/][\w./-]* ?`;
const prompted = new RegExp(
  String.raw`^(\s*(?:\d+[.)] +)?)((?:\([\w.-]+\) )?(?:${place})?[$#%❯])(?: +(.*)|(oc .*))?$`,
  's',
);
const unprompted = /^(\s*(?:\d+[.)] +)?)()((?:oc|kubectl) +[a-z-].*|sleep \d+\w?|cat .*<<.*)$/s;
const program =
  /^(\S*\/)?(oc|kubectl|cat|echo|sleep|export|exit|cd|ls|vim?|grep|curl|ssh|chroot|journalctl)( |$)|^\w+=/;
const fence = /^\s*((`{3,}|~{3,}) ?[\w-]*|\{(code|noformat)(:.*)?\})\s*$/;
const secondPrompt = /^(\w+ )?(heredoc|d?quote|pipe)?>( |$)/;
const heading = /^(\d+[.)] +[A-Z]|(Actual|Expected) results?:|Additional info:)/;

export function readTranscript(text: string): Entry[] {
  const lines = stripVTControlCharacters(text)
    .replaceAll('\u00a0', ' ')
    .split(/\r\n?|\n/);
  return new Reader(lines).read();
}

class Reader {
  private readonly entries: Entry[] = [];
  /** The command whose output is being read. */
  private open?: Command;
  private indent = 0;
  private fenced = false;
  private at = 0;

  constructor(private readonly lines: string[]) {}

  read(): Entry[] {
    for (; this.at < this.lines.length; this.at++) {
      const line = this.withoutGluedOutput(this.lines[this.at] ?? '');
      const afterBlank = !this.lines[this.at - 1]?.trim();
      const isInside = this.open && !afterBlank && line.search(/\S/) > this.indent;
      const start = isInside ? undefined : this.commandIn(line);
      if (start) this.readCommand(start);
      else if (!isInside && fence.test(line)) [this.fenced, this.open] = [!this.fenced, undefined];
      else if (this.open && !this.isProse(this.dedented(line), afterBlank)) this.open.output.push(this.dedented(line));
      else {
        this.open = undefined;
        if (line.trim()) this.entries.push({ prose: line.trimEnd() });
      }
    }
    return this.entries;
  }

  private dedented(line: string): string {
    return line.slice(Math.min(this.indent, line.search(/\S|$/)));
  }

  private isOpen(pattern: RegExp): boolean {
    return pattern.test(this.open?.tokens.map(({ text }) => text).join(' ') ?? '');
  }

  /** Output with no final newline, as that of jsonpath, has the next prompt on its last line. */
  private withoutGluedOutput(line: string): string {
    if (!this.open?.prompt || !this.isOpen(/jsonpath|template|--raw/)) return line;
    const { prompt } = this.open;
    const at = `${line} `.indexOf(`${prompt} `);
    const rest = line.slice(at + prompt.length).trim();
    if (at <= this.indent || (rest && !program.test(rest))) return line;
    // With a bare $ for a prompt, the text before it may be a longer prompt.
    if (prompt.length === 1 && prompted.test(line)) return line;
    this.open.output.push(this.dedented(line.slice(0, at)));
    return ' '.repeat(this.indent) + line.slice(at);
  }

  private commandIn(line: string): { indent: number; prompt: string; source: string } | undefined {
    const match = prompted.exec(line) ?? (this.open?.prompt ? undefined : unprompted.exec(line));
    if (!match) return undefined;
    const [, indent = '', prompt = '', spaced, glued] = match;
    const source = spaced ?? glued ?? '';
    if (prompt === '#' && !this.isRootCommand(source)) return undefined;
    return { indent: indent.length, prompt, source };
  }

  /** `#` also starts comments and headings. */
  private isRootCommand(source: string): boolean {
    if (this.isOpen(/^cat /)) return this.open?.prompt === '#' && program.test(source);
    return program.test(source) || /^[a-z./][\w./-]*( .*)? (--?[a-z]|\||\/)|^(systemctl|crictl|podman) /.test(source);
  }

  private isProse(line: string, afterBlank: boolean): boolean {
    const printsAnyText = this.isOpen(/^cat |\s(logs|exec|rsh|debug|--raw|describe)\b|jsonpath|template/);
    if (/^#( |$)/.test(line)) return !printsAnyText;
    if (this.fenced) return false;
    if (!afterBlank) return !printsAnyText && heading.test(line);
    if (this.isOpen(/\sdescribe /) && !line.includes(' ')) return false;
    const isMessage = /^(Error|Warning:|Removing debug pod|[EIW]\d{4} )/.test(line);
    return !isMessage && /^([A-Z][a-z]*\b|\d+[.)] |[>(*]|#+ )/.test(line) && !/\S {2,}\S/.test(line);
  }

  private readCommand({ indent, prompt, source }: { indent: number; prompt: string; source: string }): void {
    this.indent = indent;
    const line = this.at + 1;
    const typed = [source];
    let tokens: Token[] | undefined;
    while (!(tokens = tokenize(typed.join('\n')))) {
      const next = this.lines[++this.at];
      if (next === undefined || fence.test(next) || (prompt && this.dedented(next).startsWith(`${prompt} `))) {
        throw new UsageError(`the command on line ${line} does not end; a quote or a continuation is left open.`);
      }
      typed.push(this.dedented(next).replace(secondPrompt, ''));
    }
    const command: Command = { line, prompt, typed, tokens, output: [] };
    const at = tokens.findIndex(({ isOperator, text }) => isOperator && (text === '<<' || text === '<<-'));
    const [operator, delimiter] = at < 0 ? [] : tokens.splice(at, 2);
    if (operator) this.readHeredoc(command, delimiter, operator.text === '<<-');
    this.open = tokens.length > 0 ? command : undefined;
    if (this.open) this.entries.push(command);
    else if (source) this.entries.push({ prose: source });
  }

  private readHeredoc(command: Command, delimiter: Token | undefined, stripsTabs: boolean): void {
    const rest = this.lines.slice(this.at + 1).map((line) => this.dedented(line));
    const hasPrompts = secondPrompt.test(rest[0] ?? '');
    const lines = rest
      .map((line) => (hasPrompts ? line.replace(secondPrompt, '') : line))
      .map((line) => (stripsTabs ? line.replace(/^\t+/, '') : line));
    const end = lines.findIndex((line) => line.trimEnd() === delimiter?.text);
    if (!delimiter || end < 0) {
      throw new UsageError(
        `the heredoc on line ${command.line} does not end; no line says ${delimiter?.text ?? 'where'}.`,
      );
    }
    this.at += end + 1;
    command.typed = command.typed.concat(lines.slice(0, end + 1));
    const text = [...lines.slice(0, end), ''].join('\n');
    command.heredoc = delimiter.quoted
      ? { text, expands: false }
      : { text: unescapeHeredoc(text), expands: hasExpansion(text) };
  }
}
