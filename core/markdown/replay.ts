// The body of a Markdown spec's check: it runs each command, and holds it to the output that the spec shows.
import { quote } from 'shlex';
import type { Cluster } from '../cluster/cluster.ts';
import { namespaces } from '../cluster/kinds.ts';
import { ownNamespaceName, ownNamespaceUse } from '../cluster/namespaces.ts';
import { withHeredoc, type Oc } from '../cluster/oc/oc.ts';
import { withoutSecretArguments, withoutSecretValues } from '../cluster/oc/secrets.ts';
import { now } from '../scenario/clock.ts';
import { limitOf, type Deadline } from '../scenario/deadline.ts';
import { recordCommand, recordComparison } from '../scenario/findings.ts';
import { given } from '../scenario/given.ts';
import { atLocation } from '../scenario/location.ts';
import { Inconclusive, NotApplicable, Regression, withDetails } from '../scenario/outcomes.ts';
import { premise } from '../scenario/premise.ts';
import { redact, redactPart } from '../scenario/redact.ts';
import { consistently, eventually } from '../scenario/repeat.ts';
import { here } from '../scenario/scope.ts';
import { step } from '../scenario/step.ts';
import { diffOf, lineMatches, linesOf, outputMatches } from './output.ts';
import type { ConsoleBlock, MarkdownSpec, SpecCommand } from './parse.ts';
import { variablesSetBy } from './shell-syntax.ts';
import { Shell, type ShellResult } from './shell.ts';
import { filled, variablesIn, type Values } from './variables.ts';

export interface SpecFile {
  line: number;
  name: string;
  content: string | Buffer;
}

export interface Seen {
  result: ShellResult;
  /** The variables that expected output can use here. */
  values: Map<string, string>;
}

/** Is shown what each command has printed, and returns the command as the spec should now have it. */
export type Recorder = (
  command: SpecCommand,
  seen: Seen,
  place: { verifies: boolean; cluster: Cluster },
) => Promise<SpecCommand>;

interface Met {
  cluster: Cluster;
  oc: Oc;
  values: Values;
}

type Timing = Partial<Record<'within' | 'during', Deadline>>;

const unservedKind = /the server doesn't have a resource type "[^"]+"|no matches for kind "[^"]+" in version "[^"]+"/;
/** oc's words for a mistake in the spec, for a right that the run lacks, and for a debug pod that did not run. */
const notTheProduct =
  /^error: (unknown (shorthand )?flag|unknown command|the path ".*" does not exist|open .*: no such file|unable to create the debug pod)| is forbidden: User "[^"]*" cannot /i;
const longestCompared = 2000;

export async function replay(spec: MarkdownSpec, files: SpecFile[], met: Met, recorder?: Recorder): Promise<void> {
  const { cluster, oc } = met;
  const [name, isMade] = [ownNamespaceName(cluster, 'restricted'), ownNamespaceUse(cluster, 'restricted')];
  premise('its namespace is still there', async () => {
    const found = isMade() && (await cluster.find(namespaces, { name }));
    return found === false || (found && !found.metadata.deletionTimestamp) ? undefined : `${name} was deleted.`;
  });
  const shell = await Shell.open({ oc, settle: () => cluster.settled() });
  const replaying = new Replay(spec.file, files, met, shell, recorder);
  for (const { name, line, verifies, blocks } of spec.steps) {
    const body = async (): Promise<void> => {
      for (const block of blocks) await replaying.block(block, verifies);
    };
    await atLocation(`${spec.file}:${line}`, () => (verifies ? step : given)(name, body));
  }
}

class Replay {
  private readonly offered = new Map<string, string>();
  private readonly ownVariables = new Set<string>();
  private readonly written = new Set<SpecFile>();
  /** Once the spec has made a CRD or installed an operator, a missing kind is no reason to skip. */
  private definesKinds = false;

  constructor(
    private readonly file: string,
    private readonly files: SpecFile[],
    private readonly met: Met,
    private readonly shell: Shell,
    private readonly recorder?: Recorder,
  ) {}

  async block({ commands, ...timing }: ConsoleBlock, verifies: boolean): Promise<void> {
    for (const command of commands) {
      await this.prepare(command);
      await atLocation(`${this.file}:${command.line}`, () =>
        this.command(command, command === commands.at(-1) ? (timing as Timing) : {}, verifies),
      );
    }
  }

  private async command(written: SpecCommand, { within, during }: Timing, verifies: boolean): Promise<void> {
    const { recorder, met } = this;
    let command = written;
    const look = async (): Promise<true> => this.compare(command, await this.run(command, verifies), verifies);
    if (recorder) {
      // What a wait sees at its deadline is what gets recorded.
      const endMs = within ? now() + limitOf(within).ms : 0;
      const lookForRecord = async (): Promise<Seen> => {
        const latest = await this.run(command, verifies);
        if (now() < endMs) this.compare(command, latest, verifies);
        return latest;
      };
      const seen = await (within ? eventually(lookForRecord, { within }) : lookForRecord());
      command = await recorder(written, seen, { verifies, cluster: met.cluster });
      this.compare(command, seen, verifies);
    } else if (!during) await (within ? eventually(look, { within }) : look());
    if (during) await consistently(look, { during });
  }

  /** Gives the shell the files and variables that the command may use. A later block of a name replaces an earlier. */
  private async prepare({ line, text, output }: SpecCommand): Promise<void> {
    for (const file of this.files) {
      const isDue = file.line < line || ![...this.written].some(({ name }) => name === file.name);
      if (this.written.has(file) || !isDue) continue;
      this.written.add(file);
      let { content } = file;
      if (typeof content === 'string') {
        await this.provide(content);
        content = filled(content, this.offered);
        recordCommand('equivalent', withHeredoc(`cat > ${quote(file.name)}`, withoutSecretValues(content)));
      }
      await this.shell.files.put(file.name, content);
    }
    await this.provide([text, ...output].join('\n'));
  }

  private async provide(text: string): Promise<void> {
    for (const name of variablesIn(text)) {
      const source = Object.hasOwn(this.met.values, name) ? this.met.values[name] : undefined;
      if (source === undefined || this.offered.has(name)) continue;
      const value = typeof source === 'string' ? source : await source();
      this.offered.set(name, value);
      if (!this.ownVariables.has(name)) this.shell.export(name, value);
    }
  }

  private async run(command: SpecCommand, verifies: boolean): Promise<Seen> {
    const result = await this.shell.run(command.text).catch((error: unknown) => {
      // The gate's own errors must stay the objects that they are.
      if (!(error instanceof Inconclusive) || here().scope.signal.aborted) throw error;
      throw new Inconclusive(withDetails(this.placeOf(command), [error.message]));
    });
    for (const name of variablesSetBy(command.text)) this.ownVariables.add(name);
    const values = new Map([['NAMESPACE', ownNamespaceName(this.met.cluster, 'restricted')], ...this.offered]);
    for (const name of this.ownVariables) values.set(name, await this.shell.valueOf(name));

    const patterns = command.output.map((line) => filled(line, values)).filter((line) => line.trim() !== '[..]');
    for (const { args, stdout, stderr } of result.calls) {
      this.definesKinds ||=
        /^(customresourcedefinition|subscription\.operators)\S+ (created|serverside-applied)$/m.test(stdout);
      const unexpected = stderr.split('\n').filter((line) => !patterns.some((pattern) => lineMatches(pattern, line)));
      const [kind] = unservedKind.exec(unexpected.join('\n')) ?? [];
      const asksForOther = args.some((word) => /^--as(=|$)/.test(word));
      const mistake = unexpected.find(
        (line) => notTheProduct.test(line) && !(asksForOther && line.includes('forbidden')),
      );
      const problem = kind ? `This cluster does not serve a kind that the spec uses: ${kind}.` : mistake;
      const Outcome = kind && !verifies && !this.definesKinds ? NotApplicable : Inconclusive;
      if (problem) throw new Outcome(withDetails(this.placeOf(command), [problem]));
    }
    return { result, values };
  }

  private compare(command: SpecCommand, { result, values }: Seen, verifies: boolean): true {
    const expected = command.output.flatMap((line) => filled(line, values).split('\n'));
    const wanted = command.exitCode ?? 0;
    const holds = result.exitCode === wanted && outputMatches(expected, linesOf(result, expected));
    // The reports lead with the comparisons, and a set-up that went well is no evidence.
    if (holds && !verifies) return true;
    const status = (code: number): string[] => (wanted || result.exitCode ? [`[${code}]`] : []);
    const printed = linesOf({ ...result, stdout: withoutSecretValues(result.stdout) }, expected);
    const [shown, actual] = [
      [...expected, ...status(wanted)],
      [...printed, ...status(result.exitCode)],
    ].map((lines) => lines.join('\n')) as [string, string];
    const subject = this.placeOf(command);
    recordComparison({ subject, expected: shortened(shown), actual: shortened(actual), holds });
    if (holds) return true;
    const masked = (text: string): string[] => (text ? redact(text).split('\n') : []);
    const diff = diffOf(masked(shown), masked(actual));
    const heading = 'The output differs (- expected, + actual):';
    throw new Regression(
      withDetails(subject, diff.length > 0 ? [heading, ...diff] : ['The output differs in a masked value.']),
    );
  }

  private placeOf({ line, text }: SpecCommand): string {
    const [first = '', ...rest] = text.split('\n');
    return `${this.file}:${line}: $ ${withoutSecretArguments(first.split(' ')).join(' ')}${rest.length > 0 ? ' …' : ''}`;
  }
}

function shortened(text: string): string {
  return text.length > longestCompared ? `${redactPart(text, 0, longestCompared)}…` : text || '(no output)';
}
