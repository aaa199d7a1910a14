// What a command runs, as the shell's parser sees it.
import { parse, type SimpleCommandNode } from 'just-bash';
import { readCommandLine } from '../../core/cluster/oc/command-line.ts';
import { nodesOf, syntaxErrorIn } from '../../core/markdown/shell-syntax.ts';

/** `words` are the arguments that are no flags, `flags` read ` -n=a -w= `, and `remote` is for a pod or a node. */
export type Call = { program: string; args: string[]; words: string[]; flags: string; remote: string };

export interface Script {
  calls: Call[];
  oc: Call[];
  changesCluster: boolean;
  /** Files. */
  reads: string[];
  writes: string[];
  /** Variables and functions. */
  uses: string[];
  defines: string[];
}

const looks =
  /^(get|describe|logs|exec|rsh|debug|wait|auth|explain|version|whoami|diff|process|extract|image|api-|adm (top|node-logs|release)|rollout (status|history))/;

/** Less its quotes. What the shell would fill in is a `$`. */
function wordOf(node: unknown): string {
  const { parts, value, pattern, type } = (node ?? {}) as Record<string, string | unknown[] | undefined>;
  return Array.isArray(parts)
    ? parts.map(wordOf).join('')
    : String(value ?? pattern ?? (type === 'TildeExpansion' ? '~' : '$'));
}

export function scriptOf(command: string): Script {
  const tree = syntaxErrorIn(command) ? undefined : parse(command);
  const calls = nodesOf<SimpleCommandNode>(tree, 'SimpleCommand').flatMap((node) => {
    const [program, args] = [wordOf(node.name).replace(/^kubectl$/, 'oc'), node.args.map(wordOf)];
    // A spec has no use for these flags, so the reader of command lines does not know that they take a value.
    for (let at; (at = args.findIndex((word) => /^--(context|kubeconfig|server|token)$/.test(word))) >= 0;)
      args.splice(at, 2, `${args[at]}=${args[at + 1]}`);
    const { positionals: words, flags, ownWords } = readCommandLine(args);
    const remote = args.slice(ownWords).join(' ').replace(/^-- ?/, '');
    return node.name
      ? { program, args, words, remote, flags: flags.map((flag) => ` ${flag.name}=${flag.value ?? ''} `).join('') }
      : [];
  });
  const oc = calls.filter(({ program }) => program === 'oc');
  const givenTo = (programs: RegExp): string[] =>
    calls.flatMap(({ program, words }) => (programs.test(program) ? words : []));
  const redirected = (as: RegExp): string[] =>
    nodesOf<{ operator: string; target: unknown }>(tree, 'Redirection').flatMap(({ operator, target }) =>
      as.test(operator) ? wordOf(target) : [],
    );
  const names = (type: string, field: string): string[] =>
    nodesOf<Record<string, string>>(tree, type).map((node) => node[field] ?? '');
  const files = oc.flatMap(
    ({ flags }) => flags.match(/(?<= (-[fk]|--filename|--[\w-]+-file|--cert|--key)=([\w.-]+=)?)[^\s=]+(?= )/g) ?? [],
  );
  const isFile = (path: string): boolean => !/^(-|\$|\/dev\/.*)$/.test(path);
  return {
    calls,
    oc,
    changesCluster: oc.some(({ words, flags }) => !looks.test(words.join(' ')) && !flags.includes(' --dry-run=')),
    reads: [...redirected(/^<$/), ...givenTo(/^(cat|ls|source)$/), ...files].filter(isFile),
    writes: [...redirected(/^&?>>?$/), ...givenTo(/^tee$/)].filter(isFile),
    uses: names('ParameterExpansion', 'parameter').flatMap((name) => /^[a-z_]\w*/i.exec(name) ?? []),
    defines: [
      names('Assignment', 'name'),
      names('FunctionDef', 'name'),
      names('For', 'variable'),
      givenTo(/^(export|read)$/),
    ]
      .flat()
      .map((word) => word.replace(/=.*/s, '')),
  };
}
