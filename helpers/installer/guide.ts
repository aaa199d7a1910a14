import { attach } from 'reverify';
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

/** One `FILE:LINE: TEXT` a line, which is attached too. Without any, it is `none in FILE`. */
function quoting(title: string, { path }: SourceFile, quotes: Quote[]): string {
  const excerpt = quotes.map((quote) => `${quote.path}:${quote.line}: ${quote.text}`).join('\n');
  if (excerpt) attach(title, excerpt, { excerpt });
  return excerpt || `none in ${path}`;
}

/** One quote for each line that has some. */
export function machineGuidanceIn({ guide }: UpiGuide): string[] {
  const found = linesOf(guide, (line) => machineGuidance.some((pattern) => pattern.test(line)));
  return found.length > 0 ? quoting('Guidance on Machines and MachineSets', guide, found).split('\n') : [];
}

export function rmCommandsIn({ guide }: UpiGuide): string {
  return quoting(
    'rm commands',
    guide,
    linesOf(guide, (line) => /^\s*(\$ +)?rm /.test(line)),
  );
}

export function dnsRecordsIn({ network }: UpiGuide): string {
  return quoting('DNS records', network, new Template(network).recordNames());
}

export function mentionsOfApiIntIn({ guide }: UpiGuide): string {
  return quoting(
    'Mentions of api-int',
    guide,
    linesOf(guide, (line) => line.includes('api-int')),
  );
}

export function ignitionLocationIn(guide: UpiGuide, role: 'masters' | 'workers'): string {
  const location = new Template(guide[role]).defaultOf('IgnitionLocation');
  return quoting(`IgnitionLocation of the ${role}`, guide[role], location ? [location] : []);
}
