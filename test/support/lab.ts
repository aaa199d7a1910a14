import { mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { places } from '../../core/scenario/scope.ts';
import { startLab, type Lab, type LabOptions } from '../../lab/index.ts';

/** For hooks that start a lab: the first start on a machine also fetches the programs. */
export const labStartMs = 10 * 60_000;

/** A lab in a temporary folder that goes with it. It is tied, so it also stops if the tests are killed. */
export function startTestLab(options: Partial<LabOptions> = {}): Promise<Lab> {
  const dir = mkdtempSync(path.join(tmpdir(), 'reverify-lab-'));
  // The lab removes only folders that it made.
  rmdirSync(dir);
  return startLab({ dir, tied: true, ...options });
}

type Target = Pick<Lab, 'oc' | 'kubeconfig'>;

/** Runs the lab's oc and returns its output. An object given as `input` is sent as JSON. */
export async function oc(lab: Target, args: string[], input?: object): Promise<string> {
  const options = { env: { KUBECONFIG: lab.kubeconfig }, input: input ? JSON.stringify(input) : '' };
  return (await execa(lab.oc, args, options)).stdout;
}

export async function ocJson(lab: Target, args: string[], input?: object): Promise<any> {
  return JSON.parse(await oc(lab, [...args, '-o', 'json'], input));
}

export function ocCreate(lab: Target, manifest: object): Promise<any> {
  return ocJson(lab, ['create', '-f', '-'], manifest);
}

/** Returns the first result of `look` that does not throw; at the deadline, throws its last error. */
export async function eventually<T>(look: () => T | Promise<T>, timeoutMs = 30_000): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(100)) {
    try {
      // Outside any check, which would record each failed try.
      return await places.exit(look);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
