import { readCommandLine, type Flag } from '../../core/cluster/oc/command-line.ts';

const reads =
  /^(get|describe|logs|wait|explain|whoami|version|status|events|api-\w+|auth can-i|rollout (status|history))( |$)/;
const shell = /^(chroot \S+|(chroot \S+ )?(\S*\/)?(ba|z)?sh( -[il]+)?|)$/;

/** The arguments of one `oc` command. */
export class OcCommand {
  readonly positionals: string[];
  /** What it runs inside a container. */
  readonly remote: string[];
  private readonly flags: Flag[];
  private readonly ownWords: number;

  constructor(readonly words: string[]) {
    const { positionals, flags, ownWords } = readCommandLine(words);
    this.positionals = positionals;
    this.flags = flags;
    this.ownWords = ownWords;
    this.remote = words.slice(words[ownWords] === '--' ? ownWords + 1 : ownWords);
  }

  get verb(): string {
    return this.positionals[0] ?? '';
  }

  get namespace(): string | undefined {
    return this.values('-n', '--namespace').at(-1);
  }

  get format(): string | undefined {
    return this.values('-o', '--output').at(-1) ?? (this.has('--template', '--raw') ? 'template' : undefined);
  }

  get files(): string[] {
    return this.verb === 'logs' ? [] : this.values('-f', '--filename');
  }

  /** The project that it switches to. */
  get project(): string | undefined {
    return /^(new-)?project$/.test(this.verb) ? this.positionals[1] : undefined;
  }

  /** The node that it acts on, if it names one. */
  get node(): string | undefined {
    const acts =
      /^(?:adm (?:cordon|uncordon|drain|node-logs) (?:nodes?\/)?|(?:adm )?\w+ (?:no|nodes?)[ /])([\w.-]+)( |$)/;
    return acts.exec(this.positionals.join(' '))?.[1];
  }

  get onlyReads(): boolean {
    return reads.test(this.positionals.join(' '));
  }

  /** Its output is a container's, and may look like anything. */
  get relaysOutput(): boolean {
    return ['logs', 'exec', 'rsh', 'debug'].includes(this.verb);
  }

  get opensShell(): boolean {
    if (this.verb === 'run') return this.has('-i', '-t', '--stdin', '--tty') && shell.test(this.remote.join(' '));
    return ['debug', 'rsh', 'exec', 'attach'].includes(this.verb) && !this.format && shell.test(this.remote.join(' '));
  }

  has(...names: string[]): boolean {
    return this.flags.some(({ name, value }) => names.includes(name) && value !== 'false');
  }

  values(...names: string[]): string[] {
    return this.flags.flatMap(({ name, value }) => (names.includes(name) ? (value ?? []) : []));
  }

  without(...names: string[]): OcCommand {
    const gone = this.flags.flatMap(({ name, at }) => (names.includes(name) ? at : []));
    return new OcCommand(this.words.filter((_, at) => !gone.includes(at)));
  }

  with(...words: string[]): OcCommand {
    return new OcCommand(this.words.toSpliced(this.verb === 'rsh' ? 0 : this.ownWords, 0, ...words));
  }

  /** Why it cannot be replayed as it stands. */
  get obstacle(): string | undefined {
    const { verb } = this;
    if (
      ['login', 'logout', 'config'].includes(verb) ||
      this.has('--kubeconfig', '--context', '--cluster', '--server', '-s', '--token')
    ) {
      return 'it chooses a cluster or a user, and a check is given those; --as acts as another user';
    }
    if (verb === 'edit') return 'it opens an editor; use oc patch';
    const follows = verb === 'logs' ? this.has('-f', '--follow') : verb === 'get' && this.has('-w', '--watch');
    if (follows || ['port-forward', 'proxy', 'observe'].includes(verb)) return 'it runs until it is interrupted';
    const fileFlags = ['--from-file', '--from-env-file', '--patch-file', '--param-file', '--cert', '-k', '--kustomize'];
    if (['cp', 'rsync', 'extract'].includes(verb) || this.has(...fileFlags)) return 'it uses local files';
    return undefined;
  }
}
