import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '../../lab/index.ts';
import { noPage, resultsIn, reverify, scratch, withPage } from './cli.ts';

/** Starts a run on the lab, for tests that act while it goes. */
export function startRun(lab: Lab, args: string[], env: object = {}) {
  const out = scratch();
  const child = reverify(['run', '--config', lab.settingsFile, '--allow-disruption', '--out', out, ...args], {
    env: { ...noPage, ...env },
  });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const ended = child.then(({ exitCode, all }) => ({ exitCode, output: all, ...resultsIn(out) }));
  /** Resolves once the run has printed this. */
  const printed = (pattern: RegExp) =>
    new Promise<void>((resolve, reject) => {
      const look = () => pattern.test(output) && resolve();
      child.stdout.on('data', look);
      look();
      void ended.then((result) => reject(new Error(`The run ended without printing ${pattern}:\n${result.output}`)));
    });
  return { out, ended, printed, kill: (signal: NodeJS.Signals) => child.kill(signal) };
}

/** The allowances for operators, at the lab's pace. Without them a restore would mostly wait. */
export const labAllowances = { REVERIFY_DEADLINES_OPERATOR_QUIET: '200ms', REVERIFY_DEADLINES_POOL_QUIET: '3s' };

/** `reverify restore` with nothing but the kubeconfigs and those. */
export function restoreOn({ kubeconfig, hubKubeconfig }: Lab, env: object = {}) {
  return reverify(
    ['restore', '--kubeconfig', kubeconfig, ...(hubKubeconfig ? ['--hub-kubeconfig', hubKubeconfig] : [])],
    { env: { ...labAllowances, ...env } },
  );
}

/** Writes a spec outside the checkout, and returns the flag that selects it. */
export function ownSpec(source: string): string[] {
  const path = join(scratch(), 'own.spec.ts');
  writeFileSync(path, source);
  return ['--spec', path];
}

/** Gives `env` for a command, and afterwards what that command has used and loaded. */
export function usageMeter() {
  const USAGE_FILE = join(scratch(), 'usage.json');
  const env = { ...withPage, USAGE_FILE, NODE_OPTIONS: `--import=${new URL('report-usage.js', import.meta.url)}` };
  return { env, read: () => JSON.parse(readFileSync(USAGE_FILE, 'utf8')) };
}
