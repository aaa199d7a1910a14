// Lays the entries out as the steps of a Markdown spec.
import type { Entry } from './read.ts';
import { scriptOf } from './script.ts';

const sleepHint =
  '> In place of a sleep, `within=` on a block waits for its output, and `during=` checks that it stays.';
/** Any other line could be read as a heading, a block or HTML. */
const plainProse = /^((\d+[.)]|[-*]) )?[\p{L}/@(][^<]*$|^$/u;
const showsBuild = /^\w+ (version|get clusterversions?)$/;

function fenced(info: string, lines: string[]): string {
  const text = lines.join('\n');
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  return `${fence}${info}\n${text}\n${fence}`;
}

function showsOutput({ is, output }: Entry): boolean {
  return is === 'command' && output.some((line) => !/^(\.\.\.|\[\.\.\]|)$/.test(line.trim()));
}

/** The last commands that look at the cluster or are refused by it, back to the change before them. */
export function verifyingCommands(entries: Entry[]): Entry[] {
  const commands = entries.filter(({ is, text }) => is === 'command' && !showsBuild.test(text));
  const isChange = ({ text, output }: Entry): boolean => scriptOf(text).changesCluster && output.at(-1) !== '[1]';
  const looks = commands.filter((command) => !isChange(command) && command.output.length > 0);
  const last = looks.findLast(showsOutput) ?? looks.at(-1) ?? commands.findLast(showsOutput) ?? commands.at(-1);
  if (!last) return [];
  if (!showsOutput(last)) last.notes.push('No output is compared, so nothing is verified yet.');
  const before = commands.slice(0, commands.indexOf(last));
  return [...before.slice(before.findLastIndex(isChange) + 1), last];
}

export function stepsText(entries: Entry[], verifying: Entry[]): string {
  const parts: string[] = [];
  const block: string[] = [];
  const endBlock = (info = 'console'): unknown => block.length > 0 && parts.push(fenced(info, block.splice(0)));
  let [heading, hasChanged] = ['## Set up', false];
  for (const entry of entries) {
    const { is, line, text, output, notes } = entry;
    const { calls, oc, changesCluster } = scriptOf(is === 'command' ? text : '');
    if (entry === verifying[0]) heading = '## Verify: the output is as in the report';
    const above = [...new Set(notes)].map((note) => `> **TODO, line ${line}:** ${note.replaceAll('<', '\\<')}`);
    if (calls.some(({ program }) => program === 'sleep')) above.push(sleepHint);
    if (heading && is === 'command') [heading] = ['', above.unshift(heading)];
    if (above.length > 0 || is !== 'command') endBlock();
    parts.push(above.join('\n\n'));
    if (is === 'command') block.push([`$ ${text}`, ...output].join('\n'));
    else if (is === 'file')
      parts.push(fenced(`${/(?<=\.)(ya?ml|json)$/.exec(text)?.[0] ?? 'text'} file=${text}`, output));
    else
      parts.push(
        is === 'prose' && text.split('\n').every((line) => plainProse.test(line)) ? text : fenced('text', [text]),
      );
    // A person takes some seconds to type the next command, and controllers need them.
    const reads = oc.some(({ words }) => /^(get|describe|logs)$/.test(words[0] ?? ''));
    if (hasChanged && reads && !changesCluster && showsOutput(entry)) endBlock('console within=30s');
    hasChanged ||= changesCluster;
    if (entry === verifying.at(-1)) heading = '## Afterwards';
  }
  endBlock();
  return parts.filter(Boolean).join('\n\n');
}
