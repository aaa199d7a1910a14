// Makes each command run by itself: under the name `oc`, and outside any interactive shell.
import { quote } from 'shlex';
import { startsWithOc } from './prompts.ts';
import type { Entry } from './read.ts';
import { scriptOf } from './script.ts';

const alias = /(?<=^|[|;&(] ?|\bdo )(k|[\w.~/-]{0,80}\/(oc|kubectl))(?= [a-z-])/g;
/** These come on standard error, so in another place than on a terminal. */
const banner =
  /^(Starting pod\/|To use host bin|Pod IP: |If you don't see a|Removing debug pod|Temporary namespace|Default\w+ container)/;

function quietly(command: string): string {
  return / (-q|--quiet)\b/.test(command) ? command : command.replace(/ (debug|exec|rsh) /, ' $1 -q ');
}

/** If the command opens a shell, what to put before each line that is typed in it. */
function prefixFor(command: string): string | undefined {
  const { calls, oc } = scriptOf(command);
  const [verb = '', remote = ''] = [oc[0]?.words[0], oc[0]?.remote];
  if (calls.length > 1 || !/^(debug|rsh|exec) (chroot \/host ?)?(\S*\b(ba)?sh)?$/.test(`${verb} ${remote}`))
    return undefined;
  const own = quietly(
    command.replace(/ (--( .*)?|(\/bin\/)?(ba)?sh)$/, '').replace(/ -(it|ti|i|t|-tty|-stdin)(?= |$)/g, ''),
  );
  return own + (verb === 'rsh' ? '' : ' --') + (remote.startsWith('chroot') ? ' chroot /host' : '');
}

export function withoutSessions(entries: Entry[]): Entry[] {
  let [prefix, outerPrompt]: (string | undefined)[] = [];
  return entries.flatMap((entry): Entry[] => {
    if (entry.is !== 'command') return [entry];
    const { text, prompt = '', output, notes } = entry;
    const aside: Entry = { ...entry, is: 'block', text: [text, ...output].join('\n'), output: [] };
    if (
      prompt === outerPrompt
        ? startsWithOc.test(text) || /[^#]/.test(prompt)
        : startsWithOc.test(text) && !/sh-/.test(prompt)
    )
      prefix = undefined;
    if (!prefix) {
      entry.text = text.replace(alias, 'oc');
      [prefix, outerPrompt] = [prefixFor(entry.text), prompt];
      if (/^sh-[\d.]+[#$]$/.test(prompt) && !startsWithOc.test(text))
        notes.push(
          'This seems typed in a pod or on a node. Put `oc exec POD --` or `oc debug node/$NODE --` before it.',
        );
      if (prefix)
        return [{ ...aside, notes: [...notes, 'This opened a shell. Each line typed in it is now a command.'] }];
    } else if (/^(chroot \/host( \S*sh)?|exit|logout|bash|sudo -i)$/.test(text)) {
      if (text.startsWith('chroot') && !prefix.endsWith('/host')) prefix += ' chroot /host';
      return [aside];
    } else {
      entry.text = `${prefix} ${/^[\w./-]+( [\w ./:=,@+-]*)?$/.test(text) ? text : `sh -c ${quote(text)}`}`;
      if (/^(cd |export |\w+=)/.test(text)) notes.push('This will not last to the next command. Join the two.');
    }
    const banners = output.filter((line) => banner.test(line));
    if (banners.length === 0) return [entry];
    const quiet = { ...entry, text: quietly(entry.text), output: output.filter((line) => !banner.test(line)) };
    return [quiet, { ...aside, text: banners.join('\n'), notes: [] }];
  });
}
