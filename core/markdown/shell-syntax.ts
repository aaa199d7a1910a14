// What the shell's own parser says about a command.
import { getCommandNames, parse, serialize, type ScriptNode } from 'just-bash';

/** Those of the shell's programs that a spec gets. The others start workers, or unpack to paths of their own choice. */
export const filters = getCommandNames().filter(
  (name) => !['sqlite3', 'xan', 'html-to-markdown', 'tar', 'ln'].includes(name),
);

const builtins = `. : [ break builtin cd command continue declare eval exit export getopts let local mapfile popd pushd
  read readarray readonly return set shift shopt source test type typeset unset wait`.split(/\s+/);

/** The names of the programs and builtins that a spec's commands may use. */
export const commandsAvailable: readonly string[] = ['oc', 'kubectl', 'settle', ...filters, ...builtins];

const marker = 'the_next_command';
/** Each further line is parsed with all before it. A heredoc counts as one. */
const mostLines = 300;

export function nodesOf<Node>(tree: unknown, type: string): Node[] {
  if (typeof tree !== 'object' || tree === null) return [];
  const inner = Object.values(tree).flatMap((branch) => nodesOf<Node>(branch, type));
  return 'type' in tree && tree.type === type ? [tree as Node, ...inner] : inner;
}

/** A command is complete if a line after it would be a command of its own. `until` is the end of an open heredoc. */
function stateOf(text: string): { complete: boolean; error?: string; until?: string } {
  let script: ScriptNode;
  try {
    script = parse(`${text}\n${marker}`);
  } catch (error) {
    const { message, token } = error as Error & { token?: { value: string } };
    const wantsMore = /\bEOF\b/.test(message) || token?.value === marker;
    return { complete: !wantsMore, error: message.replace(/^(Parse error at|line) [\d:]+ /, '') };
  }
  const open = nodesOf<{ delimiter: string; terminated?: boolean }>(script, 'HereDoc').find((doc) => !doc.terminated);
  if (open) return { complete: false, until: open.delimiter };
  return {
    complete: serialize({ ...script, statements: script.statements.slice(-1) }) === marker,
    error: script.statements.find(({ deferredError }) => deferredError)?.deferredError?.message,
  };
}

/** False where a shell would prompt for more. A command with a syntax error is complete: no further line mends it. */
export function isCompleteCommand(text: string): boolean {
  return stateOf(text).complete;
}

export function syntaxErrorIn(text: string): string | undefined {
  return stateOf(text).error;
}

/** The command that begins with `first` and may go on at `lines[next]`. Undefined if it does not end. */
export function wholeCommand(first: string, lines: string[], next: number): string[] | undefined {
  let end = next;
  for (let tries = 0; tries < mostLines && end <= lines.length; tries++) {
    const command = [first, ...lines.slice(next, end)];
    const { complete, until } = stateOf(command.join('\n'));
    if (complete) return command;
    while (until !== undefined && end < lines.length && lines[end]?.trim() !== until) end++;
    end++;
  }
  return undefined;
}
