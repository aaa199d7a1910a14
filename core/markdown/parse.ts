// From the text of a *.spec.md file to its steps, or to the line that is wrong.
import { posix } from 'node:path';
import MarkdownIt, { type Token } from 'markdown-it';
import { split } from 'shlex';
import { messageOf, UsageError } from '../scenario/outcomes.ts';
import { durationToMs } from '../settings/duration.ts';
import { didYouMean } from '../settings/spelling.ts';
import { readFrontMatter, type FrontMatter, type Refuse } from './front-matter.ts';
import { syntaxErrorIn, wholeCommand } from './shell-syntax.ts';

/** Every `line` counts from 1 in the spec's file. */
export interface SpecCommand {
  line: number;
  /** Without its prompt. */
  text: string;
  /** The lines after it, less blank ones at the end and less the exit status. */
  output: string[];
  /** Absent where none is written, which means 0. */
  exitCode?: number;
  /** The last line of its output, or else of its text. */
  lastLine: number;
}

export interface ConsoleBlock {
  line: number;
  commands: SpecCommand[];
  within?: string;
  during?: string;
}

export interface FileBlock {
  line: number;
  name: string;
  content: string;
}

export interface SpecStep {
  line: number;
  name: string;
  verifies: boolean;
  blocks: ConsoleBlock[];
}

export interface MarkdownSpec {
  file: string;
  frontMatter: FrontMatter;
  files: FileBlock[];
  /** The headings that have commands. */
  steps: SpecStep[];
}

const markdown = new MarkdownIt({ html: true }).disable('inline');
const attributeNames = ['file', 'within', 'during'];
const noBreakSpace = 'This line has a no-break space; type a plain one.';
const prompt = /^\s*\$\s+(?=\S)/;

export function refusalAt(file: string, line: number, problem: string): UsageError {
  return new UsageError(`${file}:${line}: ${problem}`);
}

/**
 * Throws a UsageError that names the line. A draft need only be readable, since it never runs, and a spec that is
 * about to be recorded need not compare anything yet.
 */
export function parseSpec(text: string, file = 'spec.md', { toRecord = false } = {}): MarkdownSpec {
  const refuse: Refuse = (line, problem) => {
    throw refusalAt(file, line, problem);
  };
  const lines = text.split('\n');
  const coloured = lines.findIndex((line) => line.includes('\x1b['));
  if (coloured >= 0)
    refuse(coloured + 1, "This line has a terminal's colour codes. Remove them, as `new --from` does.");
  const start = lines.findIndex((line) => line.trim() !== '');
  const end = lines.findIndex((line, index) => index > start && line.trimEnd() === '---');
  if (lines[start]?.trimEnd() !== '---' || end < 0)
    refuse(1, 'A spec begins with its front matter: id, title and component between two lines of ---.');
  const frontMatter = readFrontMatter(lines.slice(0, end).with(start, '').join('\n'), refuse);
  const object = frontMatter.draft ? (): void => undefined : refuse;

  const files: FileBlock[] = [];
  const headings: SpecStep[] = [];
  const tokens = markdown.parse(lines.fill('', 0, end + 1).join('\n'), {});
  tokens.forEach((token, index) => {
    const line = (token.map?.[0] ?? 0) + 1;
    if (token.type === 'inline' && /^#+\u00a0/m.test(token.content)) object(line, noBreakSpace);
    if (token.type === 'heading_open') {
      const name = tokens[index + 1]?.content.replace(/\s+/g, ' ') ?? '';
      const verifies = token.tag === 'h2' && /^verify ?(:|$)/i.test(name);
      if (!verifies && /^\W*verify\b/i.test(name) && token.tag !== 'h1')
        object(line, 'Write "## Verify: ..." for a step that can fail the product, or begin with another word.');
      if (token.tag === 'h2') headings.push({ line, name: name || `Line ${line}`, verifies, blocks: [] });
      return;
    }
    const block = token.type === 'fence' ? readFence(token, line, refuse, object) : undefined;
    if (!block) return objectToStrayCommands(token, line, object);
    if ('content' in block) return void files.push(block);
    const step = headings.at(-1) ?? refuse(line, 'These commands are in no step. Put a "## Heading" above them.');
    step.blocks.push(block);
  });

  const verifying = headings.filter(({ verifies }) => verifies);
  const idle = verifying.find(({ blocks }) => blocks.length === 0);
  if (idle) object(idle.line, 'This Verify step has no console block, so it verifies nothing.');
  if (!verifying[0]) object(lines.length - 1, 'The spec has no "## Verify: ..." step, so it can never fail.');
  else if (!toRecord && !verifying.flatMap(commandsOf).some(comparesOutput))
    object(
      verifying[0].line,
      'No Verify step compares any output. Write it in, or let `reverify record` do so. To expect none, write [0].',
    );
  return { file, frontMatter, files, steps: headings.filter(({ blocks }) => blocks.length > 0) };
}

export function commandsOf({ blocks }: SpecStep): SpecCommand[] {
  return blocks.flatMap(({ commands }) => commands);
}

function comparesOutput({ output, exitCode }: SpecCommand): boolean {
  if (output.length === 0) return exitCode !== undefined;
  return output.some((line) => line.trim() !== '...' && line.replaceAll('[..]', '').trim() !== '');
}

type Objection = (line: number, problem: string) => void;

/** What looks like a step must not pass for prose. */
function objectToStrayCommands({ type, info, content }: Token, line: number, object: Objection): void {
  const [language = ''] = info.trim().toLowerCase().split(/\s/);
  if (language === 'text' || content.trimStart().startsWith('<!--')) return;
  const at = content.split('\n').findIndex((text) => prompt.test(text));
  if (at < 0 && !/^((ba|z)?sh|shell.*|terminal)$/.test(language)) return;
  object(
    at < 0 ? line : line + at + (type === 'fence' ? 1 : 0),
    'This command would not run. Put it in a console block after "$ ", or in a text block if it is only to be read.',
  );
}

function readFence(token: Token, line: number, refuse: Refuse, object: Objection): ConsoleBlock | FileBlock | void {
  const lines = token.content.replace(/\n$/, '').split('\n');
  const [from = 0, to = 0] = token.map ?? [];
  if (token.content && to - from < lines.length + 2) refuse(line, `This block is never closed with ${token.markup}.`);
  const isConsole = /^\s*console(\s|$)/i.test(token.info);
  if (!isConsole && !token.info.includes('=')) return;

  const { file, ...timing } = readAttributes(token.info, line, refuse);
  const timings = Object.entries(timing);
  if (timings.length > (isConsole && file === undefined ? 1 : 0))
    refuse(line, 'Only a console block takes within= or during=, and only one of them.');
  if (file !== undefined) {
    const name = posix.normalize(file);
    if (/^(\/|\.\.?(\/|$))|\/$/.test(name)) refuse(line, `file=${file} must name a file inside the check's folder.`);
    return { line, name, content: token.content };
  }
  for (const [name, value] of timings) {
    try {
      if (/^\d/.test(value)) durationToMs(value);
    } catch (error) {
      refuse(line, `${name}=${value}: ${messageOf(error)}.`);
    }
  }
  const commands = readCommands(lines, line + 1, object);
  if (commands.length === 0) object(line, 'This console block has no command. A command begins with "$ ".');
  return { line, commands, ...timing };
}

function readAttributes(info: string, line: number, refuse: Refuse): Record<string, string> {
  let words: string[];
  try {
    words = split(info.replace(/\s/g, ' '));
  } catch {
    refuse(line, 'A quote on this line is never closed.');
  }
  const attributes: Record<string, string> = {};
  for (const word of words.slice(words[0]?.includes('=') ? 0 : 1)) {
    const [name = '', value] = word.split(/=(.*)/);
    if (!attributeNames.includes(name))
      refuse(line, `A block takes file=, within= or during=, not "${word}".${didYouMean(name, attributeNames)}`);
    if (!value || name in attributes) refuse(line, `Give ${name}= one value, with no space before it.`);
    attributes[name] = value;
  }
  return attributes;
}

function readCommands(lines: string[], firstLine: number, object: Objection): SpecCommand[] {
  const commands: SpecCommand[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [text, line] = [lines[at] ?? '', firstLine + at];
    if (!/^\$\s/.test(text) && !(commands.length === 0 && prompt.test(text))) {
      if (commands.length === 0 && text.trim())
        object(line, 'This is output of no command. A command begins with "$ ".');
      if (text.startsWith('```')) object(line, 'The block above is not closed before this one begins.');
      commands.at(-1)?.output.push(text);
      continue;
    }
    const first = text.replace(/^\s*\$\s+/, '');
    const whole = wholeCommand(first, lines, at + 1);
    if (!whole)
      object(line, 'This command never ends. Look for an open quote, loop or heredoc, and remove "> " prompts.');
    const command = (whole ?? [first, ...lines.slice(at + 1)]).join('\n');
    if (first.replace(/"[^"]*"|'[^']*'/g, '').includes('\u00a0')) object(line, noBreakSpace);
    const error = syntaxErrorIn(command);
    if (error) object(line, `The shell cannot read this command: ${error}.`);
    commands.push({ line, text: command, output: [], lastLine: line + command.split('\n').length - 1 });
    at += (whole?.length ?? lines.length) - 1;
  }
  return commands.map(withExitCode);
}

function withExitCode(command: SpecCommand): SpecCommand {
  const output = command.output.slice(0, command.output.findLastIndex((line) => line.trim() !== '') + 1);
  const status = /^\[(\d{1,3})\]$/.exec(output.at(-1)?.trim() ?? '')?.[1];
  const whole = { ...command, output, lastLine: command.lastLine + output.length };
  return status ? { ...whole, output: output.slice(0, -1), exitCode: Number(status) } : whole;
}
