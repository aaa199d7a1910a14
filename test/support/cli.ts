import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { differences, snapshot, type Lab, type LabOptions } from '../../lab/index.ts';
import { labStartMs, startTestLab } from './lab.ts';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const scratchRoot = mkdtempSync(join(tmpdir(), 'reverify-test-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

/** An empty folder that goes when the tests end. */
export function scratch(): string {
  return mkdtempSync(join(scratchRoot, 'd'));
}

/** The environment of a user with an empty home, so that nothing can reach a real kubeconfig. The lab's programs stay cached. */
export function cleanEnv(more: Record<string, string | undefined> = {}) {
  const {
    PATH,
    TMPDIR,
    HOME,
    XDG_CACHE_HOME = `${HOME}/.cache`,
    REVERIFY_LAB_CACHE,
    REVERIFY_LAB_PROGRAMS,
  } = process.env;
  return { PATH, TMPDIR, HOME: scratch(), XDG_CACHE_HOME, REVERIFY_LAB_CACHE, REVERIFY_LAB_PROGRAMS, ...more };
}

/** Runs the command as a user would, from an empty folder. The result has `exitCode` and `all`. */
export function reverify(args: string[], { env = {}, cwd = scratch() }: { env?: object; cwd?: string } = {}) {
  const options = {
    cwd,
    env: cleanEnv({ ...env }),
    extendEnv: false,
    forceKillAfterDelay: false,
    stdin: 'ignore',
    all: true,
    reject: false,
  } as const;
  return execa(process.execPath, [join(root, 'cli/reverify.js'), ...args], options);
}

/** For the `env` of a run whose page nobody reads, which spares it some seconds. */
export const noPage = { REVERIFY_PAGE: 'false' };
/** `runOn` and `startRun` build no page without this. */
export const withPage = { REVERIFY_PAGE: 'true' };

/** What a run has left in its folder. `check(bug)` is that bug's first check, with its steps. */
export function resultsIn(out: string) {
  const read = (name: string) =>
    existsSync(join(out, name)) ? JSON.parse(readFileSync(join(out, name), 'utf8')) : undefined;
  const run = read('run.json');
  return {
    out,
    verdict: read('verdict.json'),
    run,
    check: (bug: string) => run.checks.find((check) => check.bug === bug),
  };
}

/** `reverify run --allow-disruption` on the lab. Settings go in `env`, as REVERIFY_DEADLINES_NODE_UPDATE and the like. */
export async function runOn(lab: Lab, args: string[], env: object = {}) {
  const out = scratch();
  const { exitCode, all } = await reverify(
    ['run', '--config', lab.settingsFile, '--allow-disruption', '--out', out, ...args],
    { env: { ...noPage, ...env } },
  );
  return { exitCode, output: all, ...resultsIn(out) };
}

/** Does the work, and asserts that the lab's clusters are afterwards as they were. */
export async function leavingNoTrace<T>(lab: Lab, work: () => Promise<T>): Promise<T> {
  const before = await snapshot(lab);
  const result = await work();
  expect(differences(before, await snapshot(lab)), (result as any)?.output).to.deep.equal([]);
  return result;
}

/** A lab for the tests of the enclosing `describe`. Its fields are there once they run. */
export function useLab(options: Partial<LabOptions> = {}): Lab {
  const lab = {} as Lab;
  before(async function () {
    this.timeout(labStartMs);
    Object.assign(lab, await startTestLab(options));
  });
  after(async () => {
    await lab.stop?.();
  });
  return lab;
}

/** The folder of upstream recordings, or skips the tests of the enclosing `describe`. */
export function useUpstream(): string {
  const folder = process.env.REVERIFY_UPSTREAM ?? '';
  before(function () {
    if (!folder) this.skip();
  });
  return folder;
}
