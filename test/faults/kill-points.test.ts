import { readdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect } from 'chai';
import { loadBugs } from '../../cli/specs.ts';
import { restore } from '../../helpers/run/restore.ts';
import { settingsSchema } from '../../helpers/settings/schema.ts';
import { differences, labFaults, snapshot, type Lab, type Snapshot } from '../../lab/index.ts';
import { ConsoleProgress } from '../../reports/console-progress.ts';
import { reverify, scratch } from '../support/cli.ts';
import { labStartMs, startTestLab } from '../support/lab.ts';
import { restoreOn } from '../support/running.ts';

/** Each lab mostly waits, so several keep two cores busy. */
const labsAtOnce = 3;
const preload = `--import=${new URL('die-at-write.js', import.meta.url)}`;

/** TMPDIR is the lab's own, and is kept so that the TypeScript loader's cache stays warm. */
type TestedLab = Lab & { before: Snapshot; TMPDIR: string };

/** Returns false when the run has fewer writes than that, and so ended by itself. */
async function killAndRestore(lab: TestedLab, args: string[], write: number): Promise<boolean> {
  const { before, TMPDIR } = lab;
  const env = { NODE_OPTIONS: preload, DIE_AT_WRITE: String(write), REVERIFY_HEARTBEAT: '100ms', TMPDIR };
  const run = await reverify(['run', '--config', lab.settingsFile, '--allow-disruption', ...args], { env });
  const killed = run.signal === 'SIGKILL';
  const where = `write ${write}, ${/died after .*/.exec(run.all)?.[0]}`;
  const byCommand = write % 5 === 0 || readdirSync(TMPDIR).some((name) => name.startsWith('reverify-oc'));
  const restored = killed ? await (byCommand ? restoreOn(lab, { TMPDIR }) : restoreHere(lab)) : run;
  expect(restored.exitCode, `${where}\n${restored.all}`).to.equal(0);
  expect(differences(before, await snapshot(lab)), `${where}\n${restored.all}`).to.deep.equal([]);
  expect(
    readdirSync(TMPDIR).filter((name) => name.startsWith('reverify-oc')),
    where,
  ).to.deep.equal([]);
  return killed;
}

/** What the command does, without the seconds that it takes to start. */
async function restoreHere({ kubeconfig, hubKubeconfig }: Lab) {
  const settings = settingsSchema.parse({ kubeconfig, hubKubeconfig });
  const problems = await restore(
    settings,
    new ConsoleProgress(new PassThrough().resume()),
    new AbortController().signal,
  );
  return { exitCode: problems.length, all: problems.join('\n') };
}

const faults = await labFaults();
const cases = [
  ...(await loadBugs()).map(({ id }) => ({ id, args: ['--bug', id] })),
  { id: 'BZ-1779348', args: ['--bug', 'BZ-1779348', '--pool', 'worker'] },
].map((one) => ({ ...one, profile: faults.find(({ name }) => name === one.id)?.profile }));

for (const profile of new Set(cases.map((one) => one.profile))) {
  describe(`kill -9 at every write, then restore, on ${profile}`, function () {
    this.timeout(30 * 60_000);
    const labs: TestedLab[] = [];
    before(async function () {
      this.timeout(labStartMs);
      for (let count = 0; count < labsAtOnce; count++) {
        const lab = await startTestLab({ profile });
        labs.push({ ...lab, before: await snapshot(lab), TMPDIR: scratch() });
      }
    });
    after(() => Promise.all(labs.map((lab) => lab.stop())));

    for (const { args } of cases.filter((one) => one.profile === profile)) {
      it(args.join(' '), async function () {
        let [next, kills, more] = [1, 0, true];
        const work = async (lab: TestedLab) => {
          while (more) {
            const killed = await killAndRestore(lab, args, next++).catch(
              (error) => ((more = false), Promise.reject(error)),
            );
            if (killed) kills++;
            else more = false;
          }
        };
        const [failure] = (await Promise.allSettled(labs.map(work))).filter((outcome) => outcome.status === 'rejected');
        if (failure) throw failure.reason;
        // Taking the lock, one step with its write and its undo, and giving the lock up.
        expect(kills).to.be.at.least(6);
        this.test.title += ` (${kills} kill points)`;
      });
    }
  });
}
