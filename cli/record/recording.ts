// What `record` writes under each command: the lines that still match, and the printed ones made loose.
import type { Cluster } from '../../core/cluster/cluster.ts';
import { ignoring } from '../../core/cluster/connection/api.ts';
import { nodes } from '../../core/cluster/kinds.ts';
import { align, isAnyLines, lineMatches, linesOf, outputMatches } from '../../core/markdown/output.ts';
import type { SpecCommand } from '../../core/markdown/parse.ts';
import type { Recorder, Seen } from '../../core/markdown/replay.ts';
import { filesWrittenBy, variablesSetBy } from '../../core/markdown/shell-syntax.ts';
import { filled } from '../../core/markdown/variables.ts';
import { Inconclusive, withDetails } from '../../core/scenario/outcomes.ts';
import { redact } from '../../core/scenario/redact.ts';
import { loosened, type Particulars } from './loosen.ts';
import { SecretTrail } from './secrets.ts';

export class Recording {
  /** The commands as they were written, with what they should now be. */
  readonly changes = new Map<SpecCommand, SpecCommand>();
  /** The commands whose output is left out, since it may show a secret. */
  readonly withheld: SpecCommand[] = [];
  private readonly secrets = new SecretTrail();
  private readonly ownVariables = new Set<string>();
  private nodeNames?: string[];

  constructor(private readonly specText: string) {}

  readonly recorder: Recorder = async (command, seen, { verifies, cluster }) => {
    const { text, line } = command;
    const { exitCode: status, stderr, calls } = seen.result;
    if (!verifies && status !== 0 && status !== command.exitCode) {
      const headline = `The set-up failed at line ${line}. If it is meant to, write [${status}] under the command.`;
      throw new Inconclusive(withDetails(headline, [stderr.trim() || `Exit status ${status}.`]));
    }
    const isSecret = this.secrets.follow(text, seen.result);
    for (const name of variablesSetBy(text)) this.ownVariables.add(name);

    let { output } = command;
    if (!holds(output, seen)) {
      if (isSecret) this.withheld.push(command);
      output = isSecret ? ['...'] : rewritten(output, seen, await this.particularsOf(seen, cluster));
    }
    // [0] says that a command is meant to print nothing, and keeps a last line such as [1] from being read as a status.
    const isQuestion = verifies && calls.length > 0 && variablesSetBy(text).length + filesWrittenBy(text).length === 0;
    const showsZero = command.exitCode === 0 || /^\s*\[\d+\]\s*$/.test(output.at(-1) ?? (isQuestion ? '[0]' : ''));
    const recorded = { ...command, output, exitCode: status || (showsZero ? 0 : undefined) };
    if (output !== command.output || recorded.exitCode !== command.exitCode) this.changes.set(command, recorded);
    return recorded;
  };

  private async particularsOf({ values, result: { calls } }: Seen, cluster: Cluster): Promise<Particulars> {
    this.nodeNames ??= ((await cluster.list(nodes).catch(ignoring(403))) ?? []).map(({ metadata }) => metadata.name);
    const args = calls.flatMap((call) => call.args).join(' ');
    // Under `echo $STATE`, the line $STATE could never differ. As the name of something that oc was asked about, it can.
    const variables = [...values].filter(([name, value]) => !this.ownVariables.has(name) || args.includes(value));
    return {
      variables: new Map(variables),
      names: [...this.nodeNames, cluster.runId, cluster.identity.version],
      specText: this.specText,
      hasAges: /^get /.test(args) && !/ (-o|--output)(?![ =]?wide)/.test(args),
    };
  }
}

function holds(output: string[], { result, values }: Seen): boolean {
  const expected = output.flatMap((line) => filled(line, values).split('\n'));
  return outputMatches(expected, linesOf(result, expected));
}

function rewritten(written: string[], seen: Seen, particulars: Particulars): string[] {
  const { result, values } = seen;
  const expected = written.map((line) => filled(line, values));
  const printed = linesOf(result, expected);
  // A secret that spans lines is masked as one, so a line is written only if it is still there after that.
  const safe = new Set(redact(printed.join('\n')).split('\n'));
  const masked = printed.map((line) => (safe.has(redact(line)) ? redact(line) : '[..]'));
  const loose = loosened(masked, particulars);
  const patterns = new Map(printed.map((line, at) => [line, loose[at] ?? '']));
  const patternOf = (line: string): string => {
    // Such a line would be read as a part of the spec.
    const pattern = (patterns.get(line) ?? '')
      .replace(/^(?=\s*(\$\s|```|~~~|\.\.\.\s*$))/, '[..]')
      .replace(/(?!\t)\p{Cc}+(?=.)/gu, '[..]')
      .trimEnd();
    return lineMatches(filled(pattern, values), line) ? pattern : '[..]';
  };
  const merged = align(expected, printed)
    .flatMap((row) => (row.is === 'extra' ? patternOf(row.line) : row.is === 'holds' ? (written[row.at] ?? []) : []))
    .filter((line, at, all) => !(isAnyLines(line) && isAnyLines(all[at - 1] ?? '')));
  // It does not hold where, for example, the one warning that the spec showed has gone.
  return holds(merged, seen) ? merged : linesOf(result, []).map(patternOf);
}
