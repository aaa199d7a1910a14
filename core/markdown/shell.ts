// The shell of one check. It has its own files and variables, and reaches the cluster only through the spec's oc.
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Bash, decodeBytesToUtf8, defineCommand, latin1FromBytes, parse, serialize, textOutput } from 'just-bash';
import type { Command, CommandName, ExecResult, ResolvedCommandContext } from 'just-bash';
import { quote } from 'shlex';
import type { Oc, OcResult } from '../cluster/oc/oc.ts';
import { limitOf } from '../scenario/deadline.ts';
import { Inconclusive } from '../scenario/outcomes.ts';
import { here } from '../scenario/scope.ts';
import { durationToMs } from '../settings/duration.ts';
import { confined } from './confinement.ts';
import { Folder, home } from './folder.ts';
import { commandsAvailable, filters, notThere } from './shell-syntax.ts';

export interface ShellResult extends OcResult {
  /** What each oc in it was given and printed, before any pipe. */
  calls: (OcResult & { args: string[] })[];
}

interface Reach {
  oc: Oc;
  settle: () => Promise<unknown>;
}

/** One command, while it runs. */
interface Running {
  calls: ShellResult['calls'];
  /** The shell would go on after an error, and a pipe or a redirection could hide it. This ends the command with it. */
  stop: AbortController;
  underWay: Promise<unknown>[];
}

const keeper = 'keep_for_next_command';
const silent = { stdout: '', stderr: '', exitCode: 0 };
/** They hand on the errors of the commands that they run. */
const runsOthers = ['bash', 'sh', 'env', 'time', 'timeout', 'xargs', 'find'];

export class Shell {
  private readonly bash: Bash;
  private running!: Running;
  /** Each command runs in a fresh shell, which this script gives the variables, options and folder of the last. */
  private state = '';
  private readonly functions = new Map<string, string>();
  private lastStatus = 0;

  private constructor(
    readonly files: Folder,
    private readonly reach: Reach,
  ) {
    const { signal } = here().scope;
    files.onLookUp = (name) => {
      if (name !== keeper && !commandsAvailable.includes(name))
        this.running.stop.abort(new Inconclusive(notThere(name)));
    };
    this.bash = new Bash({
      fs: files,
      cwd: home,
      env: { HOME: home },
      commands: filters as CommandName[],
      // It would take timers and more from the whole process, in which other checks are running.
      defenseInDepth: false,
      executionLimits: { maxExecutionTimeMs: limitOf('check').ms },
      sleep: (ms) => delay(ms, undefined, { signal }),
      customCommands: [
        ...filters.map((name) => this.command(name, (args, context) => this.filter(name, args, context))),
        ...['oc', 'kubectl'].map((name) => this.command(name, (args, context) => this.oc(args, context))),
        this.command('settle', (args) => this.settle(args)),
        defineCommand(keeper, (args, { cwd }) => Promise.resolve(this.keep(args, cwd))),
      ],
    });
  }

  static async open(reach: Reach): Promise<Shell> {
    return new Shell(await Folder.make(), reach);
  }

  export(name: string, value: string): void {
    this.state += `\nexport ${name}=${quote(value)}`;
  }

  /** Throws, whatever the exit status, if oc had trouble, a filter reported an error or a program is not there. */
  async run(text: string): Promise<ShellResult> {
    const { signal } = here().scope;
    const { calls, stop, underWay } = (this.running = {
      calls: [],
      stop: new AbortController(),
      underWay: [],
    } as Running);
    const script = [
      'shopt -s expand_aliases',
      ...this.functions.values(),
      this.state,
      `(exit ${this.lastStatus}) && :`,
      text,
      `{ ${keeper} $? "$(declare -p; set +o; alias)"; } 2>/dev/null`,
    ].join('\n');
    const result = await this.bash.exec(script, { rawScript: true, signal: AbortSignal.any([signal, stop.signal]) });
    await Promise.all(underWay);
    signal.throwIfAborted();
    stop.signal.throwIfAborted();
    const complaint = this.complaintIn(result.stderr, 'bash: ');
    if (complaint) throw new Inconclusive(`The shell reported an error: ${complaint}`);

    const tree = parse(text);
    for (const statement of tree.statements) {
      const [first] = statement.pipelines.length === 1 ? (statement.pipelines[0]?.commands ?? []) : [];
      if (first?.type === 'FunctionDef')
        this.functions.set(first.name, serialize({ ...tree, statements: [statement] }));
    }
    this.lastStatus = result.exitCode;
    return { stdout: result.stdout, stderr: result.stderr, exitCode: result.exitCode, calls };
  }

  /** The value that a variable has now. */
  async valueOf(name: string): Promise<string> {
    return (await this.bash.exec(`${this.state}\nprintf %s "$${name}"`, { rawScript: true })).stdout;
  }

  private keep([status, state = '']: string[], cwd: string): ExecResult {
    const isOwn = (line: string): boolean =>
      /^(declare -\S+ (?!(BASHOPTS|SHELLOPTS|PIPESTATUS|BASH_ALIAS_\w+|_)\b)\w|set -o (?!xtrace)|alias )/.test(line);
    this.state = [`cd ${quote(cwd)}`, ...state.split('\n').filter(isOwn)].join('\n');
    return { ...silent, exitCode: Number(status) };
  }

  private command(
    name: string,
    work: (args: string[], context: ResolvedCommandContext) => Promise<ExecResult>,
  ): Command {
    return defineCommand(name, (args, context) => {
      const { stop, underWay } = this.running;
      const attempt = async (): Promise<ExecResult> => {
        stop.signal.throwIfAborted();
        if (args.some((word) => word.endsWith('/dev/stdin')))
          await this.files.writeFile('/dev/stdin', Buffer.from(latin1FromBytes(context.stdin), 'latin1'));
        return work(args, context);
      };
      const working = attempt().catch((error: unknown) => (stop.abort(error), { ...silent, exitCode: 1 }));
      underWay.push(working);
      return working;
    });
  }

  private async filter(name: string, args: string[], context: ResolvedCommandContext): Promise<ExecResult> {
    // The library's xargs wants a space in -I{} and -n1.
    const firstOfOthers = name === 'xargs' ? args.findIndex((word) => commandsAvailable.includes(word)) : 0;
    const spaced = args.flatMap((word, at) =>
      at < firstOfOthers && /^-[IndP]./.test(word) ? [word.slice(0, 2), word.slice(2)] : word,
    );
    const result = (await context.origCommand?.(spaced)) ?? silent;
    const complaint =
      result.exitCode !== 0 && this.complaintIn(result.stderr, runsOthers.includes(name) ? `${name}: ` : '');
    if (complaint) throw new Inconclusive(`${name} reported an error: ${complaint}`);
    return result;
  }

  /** What a pod has said through oc is no error of this shell. */
  private complaintIn(stderr: string, start: string): string | undefined {
    const isFromOc = (line: string): boolean =>
      start !== '' && this.running.calls.some((call) => (call.stdout + call.stderr).includes(line));
    return stderr.split('\n').find((line) => line !== '' && line.startsWith(start) && !isFromOc(line));
  }

  private async oc(written: string[], context: ResolvedCommandContext): Promise<ExecResult> {
    const { calls } = this.running;
    const cwd = join(this.files.folder, join('/', context.cwd));
    const args = confined(written, this.files.folder, cwd);
    if (args.includes('get') && args.some((word) => /^(-w|--watch(-only)?)$/.test(word)) && !args.includes('--'))
      throw new Inconclusive('A watch never ends. Leave it out, and put within= on the block.');
    // oc's own --timeout, as of oc wait, may well be longer than the deadline for a command.
    const [, own] = /(?:^| )--timeout[= ](\d[\d.hms]*[hms])(?: |$)/.exec(args.join(' ')) ?? [];
    const timeout = own && !/^0+\D+$/.test(own) ? durationToMs(own) + limitOf('command').ms : undefined;
    const input = decodeBytesToUtf8(context.stdin) || undefined;
    const result = await this.reach.oc({ input, cwd, timeout, reject: false, stripFinalNewline: false })`${args}`;
    calls.push({ ...result, args });
    return { ...result, ...textOutput(result.stdout) };
  }

  private async settle(args: string[]): Promise<ExecResult> {
    if (args.length > 0) throw new Inconclusive('settle takes no arguments.');
    await this.reach.settle();
    return silent;
  }
}
