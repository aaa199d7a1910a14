// A terminal mixes stdout with stderr and shows no exit status, so all three are told from how oc words things.
import type { OcCommand } from './oc-command.ts';

export interface Outcome {
  exitCode: number;
  /** Undefined where the transcript leaves it out. Blank lines are not kept. */
  stdout?: string[];
  stderr: string[];
  /** Lines that may have come on either stream, or among others that the reporter cut. */
  somewhere: string[];
}

const chatter =
  /^(Warning: |WARNING: |[EIW]\d{4} \d\d:|Flag --\S+ has been deprecated|Waiting for .* (to finish|to be)|Waiting for \d+ pods)/;
const containerChatter =
  /^(Default(ed|ing) container |Starting pod\/|To use host binaries|Removing debug pod|Temporary namespace |Pod IP: |If you don't see a command prompt|Warning: (would violate|metadata\.name))/;
const failure = /^(Error from server\b|error: |Error: |The .* is invalid\b|The request is invalid)/;
const elision = /^\s*[[<(]?(\.{3,}|…|-*snip-*)[\]>)]?$/;

function parted(lines: string[], at: number): [string[], string[]] {
  return at < 0 ? [lines, []] : [lines.slice(0, at), lines.slice(at)];
}

/** `shownStatus` is what `echo $?` printed. */
export function outcomeOf(command: OcCommand, output: string[], shownStatus?: number): Outcome {
  const noise = command.relaysOutput ? containerChatter : chatter;
  const lines = output.map((line) => line.trimEnd()).filter((line) => line && !noise.test(line));
  const [printed, stderr] = parted(lines, errorStart(command, lines));
  // Given several objects, oc goes on after an error.
  const isResult = (line: string): boolean =>
    /^[\w.-]+(\/\S+| "\S+") (created|configured|unchanged|deleted)/.test(line);
  const stdout = [...printed, ...stderr.filter(isResult)];
  const errors = stderr.filter((line) => !isResult(line) && !elision.test(line));
  const exitCode = shownStatus ?? impliedStatus(command, stdout, errors);

  const isCut = lines.some((line) => elision.test(line));
  if (isCut || (exitCode !== 0 && (command.relaysOutput || errors.length === 0) && !saysNo(command, stdout))) {
    return { exitCode, stderr: errors, somewhere: stdout.filter((line) => !elision.test(line)) };
  }
  const isKnown = stdout.length > 0 || (exitCode === 0 && (errors.length > 0 || mayPrintNothing(command)));
  // On entering a project, oc prints the server's address and advice, which say nothing about a bug.
  return { exitCode, stdout: isKnown && !command.project ? stdout : undefined, stderr: errors, somewhere: [] };
}

function errorStart(command: OcCommand, lines: string[]): number {
  if (!command.relaysOutput) return lines.findIndex((line) => failure.test(line) || /^No resources found/.test(line));
  const last = /^(command terminated with exit code \d+|error: non-zero exit code.*|Error from server\b.*)$/;
  return last.test(lines.at(-1) ?? '') ? lines.length - 1 : -1;
}

function saysNo(command: OcCommand, stdout: string[]): boolean {
  return command.positionals[1] === 'can-i' && /^no\b/.test(stdout[0] ?? '');
}

function impliedStatus(command: OcCommand, stdout: string[], errors: string[]): number {
  const [, remote] = /^command terminated with exit code (\d+)$/.exec(errors.at(-1) ?? '') ?? [];
  const differs = command.verb === 'diff' && stdout.length > 0;
  return Number(remote ?? (errors.some((line) => failure.test(line)) || saysNo(command, stdout) || differs));
}

/** Any other command always prints something, so the reporter has left its output out. */
function mayPrintNothing(command: OcCommand): boolean {
  const selects = /^(name|jsonpath|(go-)?template)/.test(command.format ?? '') || command.has('--ignore-not-found');
  return command.relaysOutput || (command.verb === 'get' && selects);
}
