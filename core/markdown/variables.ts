// The variables that reverify and its domains offer to a Markdown spec.
import { allDomains, type Domain } from '../cluster/domains.ts';
import { ownNamespace } from '../cluster/namespaces.ts';
import type { Need } from '../cluster/need.ts';
import { projectAdmin, toActAsUser } from '../cluster/project-admin.ts';
import { commandsOf, type MarkdownSpec } from './parse.ts';
import { variablesSetBy } from './shell-syntax.ts';

export type Values = Record<string, string | (() => Promise<string>)>;

const mention = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(\})?)/g;

const ofCore: NonNullable<Domain['variables']> = {
  NAMESPACE: { meet: ({ cluster }) => Promise.resolve(() => ownNamespace(cluster, 'restricted')) },
  PROJECT_ADMIN: {
    meet: ({ cluster }) => cluster.requirePermissions(toActAsUser).then(() => () => projectAdmin(cluster)),
  },
  UNIQUE: { meet: ({ cluster }) => Promise.resolve(() => Promise.resolve(cluster.uniqueName('own'))) },
};

export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(mention)].map(([, bare, braced]) => bare ?? braced ?? ''))];
}

/** Any other `$NAME` stays as it is. */
export function filled(text: string, values: Map<string, string>): string {
  return text.replace(
    mention,
    (all, bare?: string, braced?: string, closed?: string) => values.get(bare ?? (closed ? (braced ?? '') : '')) ?? all,
  );
}

/** One need for all that the spec uses. A variable that it has set before using it is its own, and brings no need. */
export function variablesOf(spec: MarkdownSpec, fileTexts: string[]): Need<Values> {
  const used = new Set(fileTexts.flatMap(variablesIn));
  const own = new Set<string>();
  for (const { text, output } of spec.steps.flatMap(commandsOf)) {
    for (const name of variablesSetBy(text)) own.add(name);
    for (const name of variablesIn([text, ...output].join('\n'))) if (!own.has(name)) used.add(name);
  }
  const needs = [ofCore, ...allDomains().map(({ variables }) => variables ?? {})]
    .flatMap((variables) => Object.entries(variables))
    .filter(([name]) => used.has(name));
  // Variables that describe one thing have the same outline.
  const outlines = [...new Set(needs.map(([, { outline }]) => outline))];
  const total = (unit: 'reboots' | 'machines'): number => outlines.reduce((sum, one) => sum + (one?.[unit] ?? 0), 0);
  return {
    usesHub: needs.some(([, { usesHub }]) => usesHub),
    outline: { reboots: total('reboots'), machines: total('machines') },
    async meet(context) {
      const values: Values = {};
      for (const [name, need] of needs) values[name] = await need.meet(context);
      return values;
    },
  };
}
