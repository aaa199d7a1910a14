// Turns what the reporter did into what a check does, in a namespace of its own and at a machine's pace.
import { linesOf, type Action, type Call, type Remark, type Untranslated } from './actions.ts';
import { NamespaceSwap, namespaceActedOn, namespaceManifestIn, ownNamespaceOf } from './namespace.ts';
import { OcCommand } from './oc-command.ts';
import { outcomeOf } from './outcome.ts';
import { carve, type Text } from './text.ts';
import { generatedParts, showsAges, steadyLines } from './varying.ts';

export interface Replay {
  is: 'replay';
  command: OcCommand;
  words: Text[];
  input?: Text;
  /** The kinds in its input. */
  kinds: string[];
  exitCode: number;
  stdout?: Text[];
  /** Rows are sorted by name, so made-up names shuffle them. */
  inAnyOrder: boolean;
  stderr: Text[];
  somewhere: Text[];
  /** How long the reporter let pass before it. */
  afterSeconds?: number;
}

export type Step = Replay | Untranslated | Remark;

/** The cluster's workload image is this one, by an address that needs no internal registry. */
const toolsImage = /image-registry\.openshift-image-registry\.svc:5000\/openshift\/tools(:latest)?(?![\w:@/-])/g;
const withImage = (text: Text): Text => carve(text, toolsImage, () => ({ variable: 'image' }));

export function stepsOf(actions: Action[]): Step[] {
  const planner = new Planner(actions);
  return actions.flatMap((action) => planner.stepsFor(action));
}

class Planner {
  private readonly own?: string;
  private readonly swap?: NamespaceSwap;
  private ownIsMade = false;
  /** oc has been switched to some other project than the check's own. */
  private isAway = false;
  private typed = '';
  private readonly generated = new Set<string>();
  private pause?: number;
  private pauseIsSpent = false;
  private hasWritten = false;

  constructor(private readonly actions: Action[]) {
    const calls = actions.filter((action) => action.is === 'call');
    this.own = ownNamespaceOf(calls.filter(succeeded));
    this.swap = this.own ? new NamespaceSwap(this.own, calls) : undefined;
  }

  stepsFor(action: Action): Step[] {
    if (action.is === 'call') return this.ownNamespaceSteps(action) ?? [this.replay(action)];
    if (action.is !== 'pause') return [action];
    this.pause = action.seconds + (this.pauseIsSpent ? 0 : (this.pause ?? 0));
    this.pauseIsSpent = false;
    const next = this.after(action).find(({ is }) => is === 'call' || is === 'untranslated');
    if (next?.is === 'call' && !namespaceActedOn(next.command, 'delete')) return [];
    return [{ is: 'remark', says: `The transcript sleeps for ${action.seconds} s here.`, quoted: [] }];
  }

  private after(action: Action): Action[] {
    return this.actions.slice(this.actions.indexOf(action) + 1);
  }

  /** Undefined unless the call makes, enters or removes a namespace in a way that a check need not. */
  private ownNamespaceSteps(call: Call): Step[] | undefined {
    const { command, source } = call;
    const remark = (says: string): Remark => ({ is: 'remark', says, quoted: linesOf(source).slice(0, 1) });
    if (!this.own) return undefined;
    if (projectEnteredBy(call) === this.own && command.verb === 'project' && !this.isAway) {
      return [remark("oc is in the check's own namespace already:")];
    }
    if (namespaceActedOn(command, 'delete') === this.own) {
      const isLast = !this.after(call).some(({ is }) => is === 'call' || is === 'untranslated');
      const isRemade = this.after(call).some((next) => next.is === 'call' && this.makesOwn(next));
      if (isLast || (isRemade && !this.ownIsMade)) return [remark("Cleanup removes the check's namespace:")];
    }
    if (this.ownIsMade || !this.makesOwn(call)) return undefined;
    this.ownIsMade = true;
    const steps: Step[] = [remark("The check's own namespace stands in for the one made here:")];
    const instead = (...words: string[]): Step =>
      this.replay({ is: 'call', source, command: new OcCommand(words), output: [] });
    if (this.isAway && command.verb === 'new-project') steps.push(instead('project', this.own));
    const manifest = namespaceManifestIn(call);
    if (!manifest) return steps;
    if (Object.values(manifest.metadata).some(Boolean)) {
      const patch = JSON.stringify({ metadata: manifest.metadata });
      steps.push(instead('patch', 'namespace', this.own, '--type=merge', '-p', patch));
    }
    const output = call.output.filter((line) => !line.startsWith(`namespace/${this.own} `));
    return /\bkind"?:/.test(manifest.rest) ? [...steps, this.replay({ ...call, input: manifest.rest, output })] : steps;
  }

  private makesOwn(call: Call): boolean {
    return (
      succeeded(call) && this.own === (namespaceActedOn(call.command, 'create') ?? namespaceManifestIn(call)?.name)
    );
  }

  private replay(call: Call): Replay | Untranslated {
    const { source, input, output, shownStatus } = call;
    const isAtHome = call.command.namespace === this.own && !this.isAway;
    const command = isAtHome ? call.command.without('-n', '--namespace') : call.command;
    const given = `${command.words.join(' ')}\n${input ?? ''}\n`;
    const madeUp = generatedParts(given).find((part) => this.generated.has(part) || (part.includes('-') && !input));
    if (madeUp) {
      const reason = `it names an object whose name was generated (${madeUp}); select it by label`;
      return { is: 'untranslated', reason, sources: [source] };
    }
    this.typed += given;
    for (const part of generatedParts(output.join('\n'))) if (!this.typed.includes(part)) this.generated.add(part);
    const entered = projectEnteredBy(call);
    if (entered) this.isAway = entered !== this.own;

    const { exitCode, stdout, stderr, somewhere } = outcomeOf(command, output, shownStatus);
    const holesIn = (line: string): Text => withImage(this.swap?.inOutput(line, command) ?? [line]);
    const steady = (lines: string[]): Text[] => steadyLines(command, lines, this.typed, holesIn);
    return {
      is: 'replay',
      command,
      words: (this.swap?.inWords(command.words) ?? command.words.map((word) => [word])).map(withImage),
      input: input === undefined ? undefined : withImage(this.swap?.inText(input) ?? [input]),
      kinds: [...(input ?? '').matchAll(/^(?:\{.*?| {0,4}(?="))?"?kind"?: *"?([A-Za-z]\w*)/gm)].map(
        ([, kind = '']) => kind,
      ),
      exitCode,
      stdout: stdout && (source.prompt || stdout.length > 0) ? steady(stdout) : undefined,
      inAnyOrder: this.isShuffled(command, stdout ?? []),
      stderr: steady(stderr),
      somewhere: steady(somewhere),
      afterSeconds: this.pauseBefore(command, stdout ?? somewhere),
    };
  }

  private isShuffled(command: OcCommand, stdout: string[]): boolean {
    const listsRows = command.verb !== 'describe' && !/^(yaml|json)$/.test(command.format ?? '');
    const hasGeneratedNames = generatedParts(stdout.join('\n')).some((part) => this.generated.has(part));
    return listsRows && (hasGeneratedNames || /^(no|nodes?|ev|events?)$/.test(command.positionals[1] ?? ''));
  }

  /** A sleep also served the reads that follow the next command. An age shows that time passed without one. */
  private pauseBefore(command: OcCommand, stdout: string[]): number | undefined {
    const slept = command.onlyReads || !this.pauseIsSpent ? this.pause : undefined;
    this.pauseIsSpent = true;
    if (command.onlyReads) return slept ?? (this.hasWritten && showsAges(stdout) ? 0 : undefined);
    [this.pause, this.hasWritten] = [undefined, true];
    return slept;
  }
}

function succeeded({ command, output, shownStatus }: Call): boolean {
  return outcomeOf(command, output, shownStatus).exitCode === 0;
}

function projectEnteredBy(call: Call): string | undefined {
  return succeeded(call) ? call.command.project : undefined;
}
