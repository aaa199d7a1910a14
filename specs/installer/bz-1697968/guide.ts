import { expectThat } from '../../../helpers/scenario/expectations.ts';
import { attach } from '../../../helpers/scenario/findings.ts';
import { Template, type Quote } from './cloudformation.ts';
import type { SourceFile, UpiGuide } from './source.ts';

/** Commands, manifests and sections on Machines. The word itself proves nothing: the fixed guide says to remove them. */
const machineGuidance = [
  /\b(oc|kubectl) +((-n|--namespace)[ =]\S+ +)?(get|edit|scale|create|apply|patch|delete) +machine(set)?s?\b/,
  /^kind: *Machine(Set)?$/,
  /^#+ .*machine API/i,
];

/** A command that goes on after a backslash counts as one line. */
function linesOf({ path, text }: SourceFile, matches: (line: string) => boolean): Quote[] {
  const quotes: Quote[] = [];
  let line = 1;
  for (const written of text.split(/(?<!\\)\n/)) {
    const joined = written.replace(/\s*\\\n\s*/g, ' ').trimEnd();
    if (matches(joined)) quotes.push({ path, line, text: joined });
    line += written.split('\n').length;
  }
  return quotes;
}

/** Compares, quoting the lines that decided it, or naming the file that has none. */
function expectIn({ path }: SourceFile, subject: string, expected: string, quotes: Quote[], holds: boolean): void {
  const excerpt = quotes.map((quote) => `${quote.path}:${quote.line}: ${quote.text}`).join('\n');
  if (excerpt) attach(subject, excerpt, { excerpt });
  const actual = quotes.length > 1 ? `\n${excerpt}`.replaceAll('\n', '\n  ') : excerpt || `none in ${path}`;
  expectThat(subject, { expected, actual, holds });
}

export function expectNoMachineGuidance({ guide }: UpiGuide): void {
  const found = linesOf(guide, (line) => machineGuidance.some((pattern) => pattern.test(line)));
  expectIn(guide, 'Guidance on Machines and MachineSets', 'none', found, found.length === 0);
}

export function expectManifestsRemoved({ guide }: UpiGuide): void {
  const removals = linesOf(guide, (line) => /^\s*(\$ +)?rm /.test(line));
  // The fix itself wrote "machinesets", which matches no file. That was put right later.
  const holds = [/master-machines-/, /worker-machinesets?-/].every((name) =>
    removals.some(({ text }) => name.test(text)),
  );
  expectIn(guide, 'rm commands', 'those for the master Machines and the worker MachineSets', removals, holds);
}

export function expectApiRecords({ guide, network }: UpiGuide): void {
  const records = new Template(network).recordNames();
  const holds = ['api.', 'api-int.'].every((start) => records.some(({ text }) => text.startsWith(start)));
  expectIn(network, 'DNS records', 'api and api-int', records, holds);
  const mentions = linesOf(guide, (line) => line.includes('api-int'));
  expectIn(guide, 'Mentions of api-int', 'at least one', mentions, mentions.length > 0);
}

export function expectIgnitionFromApiInt({ masters, workers }: UpiGuide): void {
  for (const [role, file] of Object.entries({ masters, workers })) {
    const location = new Template(file).defaultOf('IgnitionLocation');
    const holds = !!location?.text.startsWith('https://api-int.');
    expectIn(file, `IgnitionLocation of the ${role}`, 'https://api-int.*', location ? [location] : [], holds);
  }
}
