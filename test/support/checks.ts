import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { ownSpec } from './running.ts';

/** One bug with a check for each entry. */
export const specOf = (checks: Record<string, string>, options = '{}') =>
  ownSpec(`
    import { bug, check, defineKind, denialOf, eventually, expect, nodes, step } from 'reverify';
    import { workloads } from 'reverify/node';
    const worker = async (oc) => (await oc\`get nodes -l node-role.kubernetes.io/worker -o name\`).stdout.split('\\n')[0];
    bug('OWN-1', { title: 'Ours', component: 'Test' }, () => {
      ${Object.entries(checks)
        .map(([title, body]) => `check('${title}', ${options}, async ({ oc, cluster, pods }) => { ${body} });`)
        .join('\n')}
    });`);

const outcomesOf = ({ verdict }) =>
  Object.fromEntries(verdict.checks.map(({ title, status, reason }) => [title, `${status}: ${reason}`]));

export function expectOutcomes(run, expected: Record<string, RegExp>) {
  const outcomes = outcomesOf(run);
  expect(Object.keys(outcomes)).to.have.members(Object.keys(expected));
  for (const [title, pattern] of Object.entries(expected)) expect(outcomes[title], title).to.match(pattern);
}

/** Those of the secrets that are in the run's output or in any of its files. */
export function leakedBy({ out, output }, secrets: string[]) {
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = output + files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join();
  return secrets.filter((secret) => written.includes(secret));
}
