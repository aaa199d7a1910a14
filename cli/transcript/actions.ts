// What each command of a transcript amounts to, once the shell's part in it has been played.
import { posix } from 'node:path';
import { OcCommand } from './oc-command.ts';
import type { Command, Entry } from './read.ts';
import { splitAt, type Token } from './shell.ts';

export interface Call {
  is: 'call';
  source: Command;
  command: OcCommand;
  input?: string;
  output: string[];
  shownStatus?: number;
}

export interface Untranslated {
  is: 'untranslated';
  reason: string;
  /** The command, and those typed into the shell that it opened. */
  sources: [Command, ...Command[]];
}

export interface Remark {
  is: 'remark';
  /** Our words on the lines. The reporter's own prose has none. */
  says?: string;
  quoted: string[];
}

export interface Pause {
  is: 'pause';
  seconds: number;
}

export type Action = Call | Untranslated | Remark | Pause;

class Obstacle extends Error {}

const isOc = (token?: Token): boolean => /^(\S*\/)?(oc|kubectl)$/.test(token?.text ?? '');
const wordsOf = (tokens: Token[]): string[] => tokens.map(({ text }) => text);
const isStatusEcho = (tokens: Token[] = []): boolean => /^echo [^$`|>]*\$\?[^$`|>]*$/.test(wordsOf(tokens).join(' '));

export function linesOf({ prompt, typed: [first, ...more], output }: Command): string[] {
  return [`${prompt} ${first}`.trim(), ...more, ...output].join('\n').trimEnd().split('\n');
}

export function actionsOf(entries: Entry[]): Action[] {
  const session = new Session(entries.filter((entry) => 'tokens' in entry));
  for (const entry of entries) {
    if ('prose' in entry) session.actions.push({ is: 'remark', quoted: [entry.prose] });
    else session.play(entry);
  }
  return session.finish();
}

/** The file that a plain `cat FILE` shows. */
function fileShownBy({ tokens: [program, file, ...more], heredoc }: Command): string | undefined {
  const isPlain = program?.text === 'cat' && file && !file.expands && more.length === 0 && !heredoc;
  return isPlain ? posix.normalize(file.text) : undefined;
}

function secondsOf(tokens: Token[] = []): number | undefined {
  const [, amount, unit = ''] = /^sleep (\d+(?:\.\d+)?)([smh]?)$/.exec(wordsOf(tokens).join(' ')) ?? [];
  return amount ? Number(amount) * ({ m: 60, h: 3600 }[unit] ?? 1) : undefined;
}

/** Takes the operator and the word after it out of the tokens, and gives that word. */
function takeRedirection(tokens: Token[], operator: string): string | undefined {
  const at = tokens.findIndex(({ isOperator, text }) => isOperator && text === operator);
  return at < 0 ? undefined : tokens.splice(at, 2)[1]?.text;
}

class Session {
  readonly actions: Action[] = [];
  private readonly files = new Map<string, { text: string; source: Command }>();
  private readonly used = new Set<Command>();
  private innerShell?: Untranslated;

  constructor(private readonly commands: Command[]) {}

  play(source: Command): void {
    const isInner = source.prompt !== this.innerShell?.sources[0].prompt && !isOc(source.tokens[0]);
    if (this.innerShell && isInner && /^(ba)?sh-|#$|^[~/]/.test(source.prompt)) {
      this.innerShell.sources.push(source);
      return;
    }
    this.innerShell = undefined;
    try {
      this.actions.push(...this.actionsFor(source));
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      const untranslated: Untranslated = { is: 'untranslated', reason: error.message, sources: [source] };
      this.actions.push(untranslated);
      const [program, ...words] = source.tokens;
      if (program?.text === 'ssh' || new OcCommand(wordsOf(words)).opensShell) this.innerShell = untranslated;
    }
  }

  /** A file that an oc command has read is in the spec as its manifest, and needs no other mention. */
  finish(): Action[] {
    return this.actions.filter((action) => action.is !== 'untranslated' || !this.used.has(action.sources[0]));
  }

  private actionsFor(source: Command): Action[] {
    const parts = splitAt(
      source.tokens.filter(({ isOperator, text }) => !isOperator || text !== '2>&1'),
      ';',
      '&&',
    );
    const seconds = secondsOf(parts[0]);
    const pauses: Pause[] = seconds === undefined ? [] : [{ is: 'pause', seconds }];
    parts.splice(0, pauses.length);
    const output = source.output.join('\n').trimEnd().split('\n');
    const statusLine = isStatusEcho(parts.at(-1)) && parts.pop() ? output.pop() : undefined;
    const [tokens, ...more] = parts;
    if (more.length > 0) throw new Obstacle('it is several commands, whose output cannot be told apart');
    const actions = [...pauses, ...(tokens ? this.actionFor(source, tokens, output) : [])];
    if (statusLine === undefined) return actions;

    const call = (tokens ? actions : this.actions).findLast(({ is }) => is !== 'remark');
    const [status] = /\d+(?=\D*$)/.exec(statusLine) ?? [];
    // After output with no final newline, the status would be on the same line.
    const isAlone = !tokens || !/jsonpath|template/.test(source.typed.join()) || /^\d{1,3}$/.test(statusLine);
    if (call?.is !== 'call' || !status || !isAlone)
      throw new Obstacle('it shows no exit status of a translated command');
    call.shownStatus = Number(status);
    return actions;
  }

  private actionFor(source: Command, tokens: Token[], output: string[]): Action[] {
    if (source.heredoc?.expands || tokens.some(({ expands }) => expands) || /^\w+=/.test(tokens[0]?.text ?? '')) {
      throw new Obstacle('it uses a shell variable or substitution');
    }
    const [last = [], feeder, ...more] = splitAt(tokens, '|').reverse();
    const fed = feeder && isOc(last[0]) && more.length === 0 ? this.printedBy(feeder, source) : undefined;
    if (feeder && fed === undefined) throw new Obstacle('it uses a pipe');
    if (!isOc(last[0])) return this.localAction(source, last);

    const [file, text] = [takeRedirection(last, '<'), takeRedirection(last, '<<<')];
    if (last.some(({ isOperator }) => isOperator)) throw new Obstacle('it uses a redirection or job control');
    const stdin = fed ?? source.heredoc?.text ?? (file ? this.read(file, source) : text && `${text}\n`);
    return [this.call(source, new OcCommand(wordsOf(last.slice(1))), stdin, output)];
  }

  private call(source: Command, command: OcCommand, stdin: string | undefined, output: string[]): Call {
    const obstacle = command.opensShell && !stdin ? 'it opens an interactive shell' : command.obstacle;
    if (obstacle) throw new Obstacle(obstacle);
    if (command.files.includes('-') && stdin === undefined) throw new Obstacle('its input is not in the transcript');
    if (command.files.every((file) => file === '-' || /^https?:\/\//.test(file))) {
      return { is: 'call', source, command, input: stdin, output };
    }
    const input = command.files.map((file) => (file === '-' ? stdin : this.read(file, source))).join('---\n');
    // oc names the file in its errors.
    const renamed = output.map((line) =>
      command.files.reduce((text, file) => text.replaceAll(`"${file}"`, '"STDIN"'), line),
    );
    return { is: 'call', source, command: command.without('-f', '--filename').with('-f', '-'), input, output: renamed };
  }

  /** What a plain `cat` or `echo` prints. */
  private printedBy(tokens: Token[], source: Command): string | undefined {
    const [program, ...words] = wordsOf(tokens);
    if (tokens.some(({ isOperator }) => isOperator) || /^-./.test(words[0] ?? '')) return undefined;
    if (program === 'echo') return `${words.join(' ')}\n`;
    if (program !== 'cat') return undefined;
    return source.heredoc?.text ?? words.map((file) => this.read(file, source)).join('');
  }

  /** Reporters also show a file after the command that read it. */
  private read(path: string, reader: Command): string {
    const name = posix.normalize(path);
    const later = this.commands.find((command) => command.line > reader.line && fileShownBy(command) === name);
    const file = this.files.get(name) ?? (later && { text: shownText(later), source: later });
    if (!file?.text.trim()) throw new Obstacle(`the transcript does not show the file ${path}`);
    this.used.add(file.source);
    return file.text;
  }

  private localAction(source: Command, tokens: Token[]): Action[] {
    const shown = fileShownBy(source);
    const written = takeRedirection(tokens, '>');
    const text = shown ? shownText(source) : written && this.printedBy(tokens, source);
    if (text !== undefined) {
      const name = shown ?? posix.normalize(written ?? '');
      const earlier = this.files.get(name);
      if (earlier?.text === text) this.used.add(earlier.source);
      this.files.set(name, { text, source });
      throw new Obstacle('no translated command reads this file');
    }
    const [program = '', ...words] = wordsOf(tokens);
    const edits = /^(vim?|nano)$/.test(program);
    if (edits) words.forEach((file) => this.files.delete(posix.normalize(file)));
    const isIdle = edits || /^(cd|clear|date|echo|exit|pwd)$/.test(program);
    if (!isIdle || written || tokens.some(({ isOperator }) => isOperator))
      throw new Obstacle('it is not an oc command');
    return [{ is: 'remark', says: 'This does nothing to the cluster:', quoted: linesOf(source) }];
  }
}

function shownText({ output }: Command): string {
  return `${output.join('\n').trimEnd()}\n`;
}
