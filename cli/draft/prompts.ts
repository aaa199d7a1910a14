// Where in a line the typing starts.
import { commandsAvailable } from '../../core/markdown/shell-syntax.ts';

/** `margin` is the indent or quotation marks before the prompt. A prompt is a guess if only oc after it tells it. */
export type Start = { margin: string; prompt: string; typed: string; isGuess: boolean };

const verbs =
  `adm annotate apply auth create debug delete describe edit exec explain expose extract get image label login
  logs new-\\w+ patch policy process project replace rollout rsh run scale set tag version wait whoami`.split(/\s+/);
const oc = String.raw`(?:\S{0,80}/)?(?:oc|kubectl|k) +(?:-|(?:${verbs.join('|')})(?: |$))`;
export const startsWithOc = new RegExp(`^${oc}`);
const shell =
  /for (\w+ in |\(\()|(while|until) .*; do\b|sleep \d+\w?$|(cat|echo) .*(<<|\| *oc )|export \w+=|\w+="?\$\(/;
const unprompted = new RegExp(`^(${oc}|${shell.source}|chroot /host)`);
const prompts = [
  /(?:[^[\]]{0,80}\]|\[[^\]]{0,120}[@ ~][^\]]{0,120}\] ?|(?:ba)?sh-[\d.]+)[$#%]/, // [qa@box ~]$, also cut short
  /[\w.-]{1,40}@[\w.-]{1,80}(?:[: ] ?[^\s$#%>]{1,120})?(?: \([^)]{1,80}\))?(?: \[\d+\])? ?[$#%>]/, // bash, zsh, fish
  /[\w.-]{1,60}:\S{1,80} [\w.-]{1,40}\$|[~/][\w./-]{0,120} ?[$#]|PS [A-Z/][^>]{0,120}>/, // macOS, busybox, PowerShell
  /➜(?: +(?!(?:oc|kubectl) (?!oc |kubectl |git:))\S{1,80}(?: git:\([^)]{1,80}\))?(?: ✗)?)?|(?:[╰└]─)?[$#%❯]/,
].map(({ source }) => source);
const prompted = new RegExp(String.raw`^((?:\([\w.:/-]{1,80}\) ?)?(?:${prompts.join('|')}))(?: +|$|(?=${oc}))`);
const anyPrompt = new RegExp(`^(.{0,160}?[$#%>❯›»λ→✗]) +(?=${oc})`);

export function isCommand(typed: string): boolean {
  const shape =
    /^((vim?|ssh|sudo|chroot|curl|\w+ctl|podman)( |$)|\w+=|\.?\/\w|[a-z][\w.-]*( \S+){0,3} (--?[a-z]|\||\/))/;
  return shape.test(typed) || unprompted.test(typed) || commandsAvailable.includes(typed.split(' ', 1).join());
}

/** `known` is the prompt of the command before. */
export function startIn(line: string, known: string): Start | undefined {
  const [margin = ''] = /^(?:\s|> ?(?=[$#[>]))*/.exec(line) ?? [];
  const text = line.slice(margin.length).replace(/^`([^`]+)`$/, '$1');
  const sure = prompted.exec(text) ?? (known && text.startsWith(`${known} `) ? [known, known] : undefined);
  const [found = '', prompt = ''] = sure ?? (unprompted.test(text) ? [] : (anyPrompt.exec(text) ?? []));
  const typed = text.slice(found.length).trimStart();
  // A # also starts comments and headings.
  if (prompt === '#' ? !isCommand(typed) : !prompt && !unprompted.test(typed)) return undefined;
  return { margin, prompt, typed, isGuess: !sure && prompt.length > 1 };
}

/** The upper line of a prompt of two lines, as starship, Powerlevel10k and Git Bash have. */
export function isUpperPrompt(line: string, next = ''): boolean {
  if (/^([╭┌]─|\S+@\S+ MINGW)/.test(line)) return prompted.test(next);
  return next.startsWith('❯') && /^([~/]\S*|\S+ (on|via|in) .*)$/.test(line);
}
