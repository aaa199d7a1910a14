// Makes pasted output into what another run, on another cluster, can be held to.
import { varying, withLooseColumns } from '../../core/markdown/varying.ts';
import type { Entry } from './read.ts';
import { scriptOf, type Call } from './script.ts';

const cut = /^\s*[[(<]?-{0,9} ?(\.{3,}|…+|snip\w*) ?-{0,9}[\])>]?$/i;
const refusal = /^(Error from server|error: |The \S+ ".*" is invalid)/m;
const namespace = /(?<=\b[nN]amespace"?(?:: {1,20}"?| "))[a-z\d-]+|(?<=\bin )(?!the )[a-z\d-]+(?= namespace\b)/g;

/** A terminal does not show it, but oc's words do, or an `echo $?` after it. */
function statusOf(output: string, last?: Call, next?: Entry): string | undefined {
  if (/^echo "?\$\?"?$/.test(next?.text ?? '')) return next?.output[0]?.match(/^\d+$/)?.[0];
  if (last?.program !== 'oc' || last.words[0] === 'logs') return undefined;
  const isRefused = refusal.test(output) || (last.words[1] === 'can-i' && /^no\b/.test(output));
  return /^command terminated with exit code (\d+)$/m.exec(output)?.[1] ?? (isRefused ? '1' : undefined);
}

/** A terminal shows a warning when it comes, and a spec shows standard error last. */
function withWarningsLast(lines: string[]): string[] {
  const isWarning = (line: string): boolean => /^(Warning: |W\d{4} )/.test(line);
  const rest = lines.filter((line) => !isWarning(line));
  const at = rest.findIndex((line) => refusal.test(line));
  const end = at < 0 ? rest.length : at;
  return [...rest.slice(0, end), ...lines.filter(isWarning), ...rest.slice(end)];
}

export function loosenOutput(entries: Entry[]): void {
  const given = entries
    .map(({ is, text, output }) => ({ file: output.join('\n'), command: text })[is as string] ?? '')
    .join('\n');
  // What the reporter typed is no accident.
  const typed = new Set(
    [...(given.match(varying) ?? []), ...(given.match(/[\w-]+/g) ?? [])].filter((word) => /^\w/.test(word)),
  );
  const made = new Set<string>();
  let hasMoved = false;
  entries.forEach((entry, at) => {
    if (entry.is !== 'command') return;
    const { calls, oc, changesCluster, writes, defines } = scriptOf(entry.text);
    const { words: [verb = '', kind = ''] = [], flags = '' } = oc[0] ?? {};
    const status = statusOf(entry.output.join('\n'), calls.at(-1), entries[at + 1]);
    hasMoved ||= verb.endsWith('project');
    const isHere = !hasMoved && !/ (-[nA]|--namespace|--all-namespaces)=/.test(flags);
    const hasAges = verb === 'get' && !/ (-o|--output)=(?!wide)/.test(flags) && !/^hpa|quota/.test(kind);
    if (verb && !/^(logs|exec|rsh|debug|adm)$/.test(verb) && !entry.text.includes('2>'))
      entry.output = withWarningsLast(entry.output);
    const output = (entry.output = withLooseColumns(entry.output, hasAges).map((line) => {
      const [, object = '', outcome = 'created'] = /^(\S+\/\S+) (created|configured|unchanged)$/.exec(line) ?? [];
      const wasThere = outcome !== 'created' && !made.has(object);
      if (wasThere) entry.notes.push(`${object} was "${outcome}", so it was there before. Is a step missing?`);
      made.add(object);
      return (wasThere ? `${object} [..]` : line.replace(cut, '...'))
        .replace(varying, (found) => (typed.has(found) ? found : '[..]'))
        .replace(namespace, (name) =>
          isHere && (name === 'default' || !(typed.has(name) || /^(openshift|kube)/.test(name))) ? '$NAMESPACE' : name,
        );
    }));
    // Who cuts an object in the middle seldom marks the cuts at its ends.
    if (
      output.includes('...') &&
      calls.length === 1 &&
      (verb === 'describe' || / (-o|--output)=(yaml|json) /.test(flags))
    ) {
      if (output[0] !== '...') output.unshift('...');
      if (output.at(-1) !== '...') output.push('...');
    }
    if (output.length === 0 && oc.length > 0 && writes.length + defines.length === 0) {
      const isSearch = /grep$/.test(calls.at(-1)?.program ?? '');
      output.push(isSearch ? '[1]' : '...');
      if (isSearch) entry.notes.push('No output is shown, so grep is expected to find nothing. Is that right?');
      else if (!changesCluster) entry.notes.push('No output is shown. `reverify record` writes it in.');
    } else if (status ? status !== '0' : /^\[\d+\]$/.test(output.at(-1) ?? '')) output.push(`[${status ?? 0}]`);
    else if (verb === 'new-project') output.push('...');
  });
}
