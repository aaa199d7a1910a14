// Tells apart what was typed, what it printed, and what the reporter wrote around it.
import { wholeCommand } from '../../core/markdown/shell-syntax.ts';
import type { Line } from './markup.ts';
import { isCommand, isUpperPrompt, startIn, startsWithOc, type Start } from './prompts.ts';

export interface Entry {
  /** A `block` is prose that the reporter marked as code. */
  is: 'command' | 'file' | 'prose' | 'block';
  line: number;
  prompt?: string;
  /** The command, the prose, or the file's name. */
  text: string;
  /** A command's output, or a file's content. */
  output: string[];
  /** What a person must look at. Any note makes the spec a draft. */
  notes: string[];
}

const secondPrompt = /^(?:[a-z]+ ){0,3}(?:heredoc|d?quote|pipe|for|while|then|cmdsubst)?>(?: |$)/;
const printsAnyText = /^(sh-\S+|\S*root@.*#|\S* cat) |\s(logs|exec|rsh|debug|--raw|describe|explain|new-\w+)\b/;
const message =
  /^(Error|error:|Warning|No resources|The \S+ ".*" is invalid|Removing debug|You can add app|(Now|Already) .*project)/;
const step = /^(#+ |\/\/ |(Step ?)?\d{1,2}[.):] ?[A-Za-z]|(Actual|Expected) results?:|Additional info:)/;
const sentence = /^[A-Z][a-z]*((,? \S+){2,}|( \S+)?[.!])$/;
const data = /^\s|^[A-Z]\w+ [A-Z]\w+: \S+$|\S {2,}\S|^[\w."/-]+:( |$)|^[-[\]{}=.]|^[A-Z\d -]+$|^\S+\/\S+( \w+)?$/;

/** A word processor's quotes and dashes. Inside plain quotes or a word they are data. */
function straightened(line: string): string {
  const plain = (found: string): string =>
    found
      .replace(/^[‘’]/, "'")
      .replace(/^[“”]/, '"')
      .replace(/^[–—]-?/, found.length === 2 ? '-' : '--');
  return line.replace(/'[^']*'|"[^"]*"|(?<!\p{L})[‘’“”]|[‘’“”](?!\p{L})|(?<= )[–—]-?\w+/gu, plain);
}

function unindented(text: string, margin: string): string {
  return text.startsWith(margin) ? text.slice(margin.length) : text.trimStart();
}

/** The lines of the command that starts at `at`, and whether it ends. */
function commandAt(lines: Line[], at: number, { margin, prompt, typed }: Start): [string[], boolean] {
  const isNext = (text: string): boolean =>
    /[^>]/.test(prompt) && text.startsWith(`${prompt} `) && (prompt !== '#' || startsWithOc.test(text.slice(2)));
  // It looks ahead in growing steps, since a paste with no prompts has no other end than its last line.
  for (let most = 0; ; most = most * 4 + 16) {
    const ahead = lines.slice(at + 1, at + 1 + most).filter(({ block }) => block === lines[at]?.block);
    let rest = ahead.map(({ text }) => unindented(text, margin));
    if (rest.some(isNext)) rest = rest.slice(0, rest.findIndex(isNext));
    if (secondPrompt.test(rest[0] ?? '')) rest = rest.map((text) => text.replace(secondPrompt, ''));
    const whole = wholeCommand(straightened(typed), rest, 0);
    if (whole || rest.length < most) return [whole ?? [typed, ...rest], whole !== undefined];
  }
}

export function readEntries(lines: Line[]): Entry[] {
  const entries: Entry[] = [];
  /** The command whose output may go on. */
  let open: (Start & { entry: Entry; isFreeText: boolean }) | undefined;
  let [known, inManifest, proseBlock] = ['', false, 0];
  for (let at = 0, line; (line = lines[at]); at++) {
    const [last, isFirst] = [entries.at(-1), lines[at - 1]?.block !== line.block];
    const afterBlank = isFirst || !lines[at - 1]?.text;
    if (isFirst) open = undefined;
    if (afterBlank && isUpperPrompt(line.text, lines[at + 1]?.text)) continue;
    let { text } = line;

    // Output with no final newline, as that of jsonpath, has the next prompt on its line.
    const glue =
      known && /jsonpath|template|--raw|base64/.test(open?.typed ?? '') ? `${text} `.indexOf(`${known} `) : 0;
    const after = text.slice(glue + known.length).trim();
    const isLongerPrompt = known.length === 1 && (!after || startIn(text, '')?.isGuess === false);
    if (open && glue > open.margin.length && (!after || isCommand(after)) && !isLongerPrompt) {
      open.entry.output.push(text.slice(0, glue));
      text = text.slice(glue);
    }

    let start = startIn(text, known);
    if (start && open && (start.isGuess || /^[#>]?$/.test(start.prompt) || !startsWithOc.test(start.typed))) {
      // Output holds examples, comments and scripts too.
      const isIndented = start.margin.length > open.margin.length + 1 && (open.isFreeText || !afterBlank);
      const isComment = open.isFreeText && start.prompt === '#' && known !== '#' && !startsWithOc.test(start.typed);
      if (isIndented || isComment) start = undefined;
    }
    // A manifest may hold a script.
    if (start?.prompt === '' && start.margin && inManifest) start = undefined;
    inManifest =
      /^(apiVersion|kind):/.test(text) || (inManifest && !start && !isFirst && /^(\s|$|-|[\w.]+:)/.test(text));
    if (start?.typed === '') open = undefined;
    else if (start && !start.typed.startsWith('#')) {
      const [{ prompt, typed }, [whole, ends]] = [start, commandAt(lines, at, start)];
      const notes = [
        !ends && 'This command does not end. Look for an open quote, loop or heredoc.',
        whole.some((part) => /[‘’“”]/.test(part)) && 'This has curly quotes. Are they data, or should they be plain?',
        line.wasEdited && 'The line was edited in the terminal. Check that this is what ran.',
        start.isGuess && `"${prompt}" was taken for a prompt.`,
        !prompt && known !== '' && !typed.startsWith('chroot') && 'This has no prompt. Is it a command?',
      ].filter((note) => note !== false);
      const is = ends ? 'command' : 'block';
      const entry: Entry = { is, line: line.number, prompt, text: whole.join('\n'), output: [], notes };
      entries.push(entry);
      open = ends
        ? { ...start, typed: entry.text, entry, isFreeText: printsAnyText.test(`${prompt} ${typed}`) }
        : undefined;
      [known, at] = [prompt || known, at + whole.length - 1];
    } else if (
      open &&
      !isProse((text = unindented(text, open.margin)), open.isFreeText, afterBlank, line.block % 2 === 1)
    ) {
      open.entry.output.push(text);
      if (!open.isFreeText && isSentence(text))
        open.entry.notes.push(`Line ${line.number} was taken for output. Is it prose?`);
    } else {
      open = undefined;
      if (last && last.prompt === undefined && proseBlock === line.block) last.text += `\n${text}`;
      else if (text) {
        entries.push({ is: line.block % 2 ? 'block' : 'prose', line: line.number, text, output: [], notes: [] });
        proseBlock = line.block;
      }
    }
  }
  for (const entry of entries) {
    entry.text = entry.text.trimEnd();
    while (entry.output.at(-1) === '') entry.output.pop();
  }
  return entries;
}

function isSentence(text: string): boolean {
  return sentence.test(text) && !message.test(text) && !data.test(text);
}

/** Of a line below a command. In doubt it is prose, since a person will look at that. */
function isProse(text: string, isFreeText: boolean, afterBlank: boolean, isCode: boolean): boolean {
  if (step.test(text)) return !isFreeText || (afterBlank && !text.startsWith('#'));
  return (
    afterBlank && text !== '' && (isCode || isFreeText ? isSentence(text) : !data.test(text) && !message.test(text))
  );
}
