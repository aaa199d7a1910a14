// Which namespace is the transcript's own, and where its text means that namespace.
import { parseAllDocuments } from 'yaml';
import type { OcCommand } from './oc-command.ts';
import { carve, type Text } from './text.ts';

export interface Use {
  command: OcCommand;
  input?: string;
}

const isValid = (name = ''): boolean => /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name);
const isTheClusters = (name: string): boolean => /^(openshift|kube)(-|$)/.test(name);
const namespaceKind = /^(ns|namespaces?|projects?)$/;

/** The one namespace that the command acts on with this verb. */
export function namespaceActedOn({ positionals, words }: OcCommand, verb: 'create' | 'delete'): string | undefined {
  const [given, ...rest] = positionals;
  const [kind = '', name, ...more] = given === 'new-project' ? ['project', ...rest] : rest.join('/').split('/');
  const acts = given === verb || (given === 'new-project' && verb === 'create');
  const isDry = words.some((word) => word.startsWith('--dry-run'));
  return acts && !isDry && namespaceKind.test(kind) && more.length === 0 ? name : undefined;
}

interface NamespaceManifest {
  name: string;
  /** Its labels and annotations. */
  metadata: object;
  /** The input without it. */
  rest: string;
}

export function namespaceManifestIn({ command, input = '' }: Use): NamespaceManifest | undefined {
  if (!['create', 'apply'].includes(command.verb) || command.has('--dry-run')) return undefined;
  const document = parseAllDocuments(input).find(
    (found) => found.errors.length === 0 && found.get('kind') === 'Namespace',
  );
  if (!document) return undefined;
  const { name, labels, annotations } = (document.toJS() as { metadata?: Record<string, unknown> }).metadata ?? {};
  const rest = input.slice(0, document.range[0]) + input.slice(document.range[2]);
  return { name: String(name), metadata: { labels, annotations }, rest };
}

/** The first that it makes. Failing that, the first that it writes in and that is not the cluster's. */
export function ownNamespaceOf(uses: Use[]): string | undefined {
  const made = uses.map((use) => namespaceActedOn(use.command, 'create') ?? namespaceManifestIn(use)?.name);
  const entered = uses.map(({ command, input = '' }) => {
    if (command.project) return command.project;
    const named = command.namespace ?? /\bnamespace"?: *["']?([\w-]+)/.exec(input)?.[1];
    return ['create', 'apply', 'run', 'new-app'].includes(command.verb) ? named : undefined;
  });
  return [...made, ...entered].find((name = '') => isValid(name) && !isTheClusters(name));
}

const before = String.raw`(?:\b(?:[nN]amespaces?|ns|[pP]roject)\\?"?(?:[=/]|: *| +)\\?["']?|\bserviceaccounts?[:=]|metadata\.name"?[=:] ?"?|\bpod (?=[\w-]+/))`;

/** Puts the check's namespace for the transcript's. */
export class NamespaceSwap {
  private readonly anywhere: RegExp;
  private readonly asNamespace: RegExp;
  /** The name also means something else, such as a Deployment, so only its place can tell. */
  private readonly isAmbiguous: boolean;

  constructor(
    private readonly name: string,
    uses: Use[],
  ) {
    this.anywhere = new RegExp(String.raw`(?<![\w-])${name}(?![\w-])`, 'g');
    const placed = String.raw`(?<=${before})${name}(?![\w-])|(?<![\w-])${name}(?=\.svc\b| namespace\b)`;
    this.asNamespace = new RegExp(placed, 'g');
    this.isAmbiguous = name === 'default' || uses.some((use) => this.namesSomethingElse(use));
  }

  private namesSomethingElse(use: Use): boolean {
    const { project, positionals, remote, words } = use.command;
    const isNamed = (word: string, at: number, all: string[]): boolean => {
      const [kind = '', name] = /^[\w.]+\/[\w-]+$/.test(word) ? word.split('/') : [all[at - 1], word];
      return name === this.name && !namespaceKind.test(kind);
    };
    const text = `${words.join(' ')}\n${namespaceManifestIn(use)?.rest ?? use.input ?? ''}`.replace(
      this.asNamespace,
      '_',
    );
    const field = String.raw`(\bname"?: *["']?|\bimage"?[:= ] *["']?(\S*/)?)${this.name}(?![\w-])|^\s*${this.name}:`;
    return (!project && positionals.some(isNamed)) || remote[0] === this.name || new RegExp(field, 'm').test(text);
  }

  inText(text: string): Text {
    return carve([text], this.isAmbiguous ? this.asNamespace : this.anywhere, () => ({ variable: 'namespace' }));
  }

  inWords(words: string[]): Text[] {
    return words.map((word, at) =>
      word === this.name && /^(-n|--namespace|ns|namespaces?|(new-)?projects?)$/.test(words[at - 1] ?? '')
        ? [{ variable: 'namespace' }]
        : this.inText(word),
    );
  }

  /** Where a column or a field was asked for, a bare name may be either thing. */
  inOutput(line: string, command: OcCommand): Text {
    const text = this.inText(line);
    const asked = [...command.positionals.slice(1, 2), command.format].join(' ');
    if (!command.has('-A', '--all-namespaces') && !/\b(ns|namespaces?|projects?)\b/.test(asked)) return text;
    return carve(text, this.anywhere, () => ({ pattern: '[\\w-]+' }));
  }
}
