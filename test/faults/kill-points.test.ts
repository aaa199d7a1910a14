import { readdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect } from 'chai';
import { loadBugs } from '../../cli/specs.ts';
import type { Bug } from '../../helpers/run/catalog.ts';
import { restore } from '../../helpers/run/restore.ts';
import { settingsSchema } from '../../helpers/settings/schema.ts';
import { differences, labFaults, snapshot, type Lab, type Snapshot } from '../../lab/index.ts';
import { ConsoleProgress } from '../../reports/console-progress.ts';
import { reverify, scratch } from '../support/cli.ts';
import { labStartMs, startTestLab } from '../support/lab.ts';
import { giveOthersObjects, ocWrites, othersDeployments } from '../support/others-objects.ts';
import { restoreOn } from '../support/running.ts';

/** Each lab mostly waits, so several keep two cores busy. */
const labsAtOnce = 3;
const preload = `--import=${new URL('die-at-write.js', import.meta.url)}`;

/** TMPDIR is the lab's own, and is kept so that the TypeScript loader's cache stays warm. */
type TestedLab = Lab & { before: Snapshot; TMPDIR: string };

interface Case {
  name: string;
  args: string[];
  profile?: string;
  /** Kills only after writes to other objects than the ledger, and only after every so many of them. */
  everyObjectWrite?: number;
}

const stateOf = async (lab: Lab): Promise<Snapshot> => ({
  ...(await snapshot(lab)),
  ...(await othersDeployments(lab)),
});

/** A run that has fewer writes than that ends by itself, and tells whether it had anything to clean up. */
async function killAndRestore(lab: TestedLab, { args, everyObjectWrite }: Case, write: number) {
  const { before, TMPDIR } = lab;
  const env = {
    NODE_OPTIONS: preload,
    DIE_AT_WRITE: String(write),
    REVERIFY_HEARTBEAT: '100ms',
    TMPDIR,
    ...(everyObjectWrite && { DIE_AT_OBJECTS_ONLY: 'yes' }),
  };
  const run = await reverify(['run', '--config', lab.settingsFile, '--allow-disruption', ...args], { env });
  const killed = run.signal === 'SIGKILL';
  const where = `write ${write}, ${/died after .*/.exec(run.all)?.[0]}`;
  const byCommand = write % 5 === 0 || readdirSync(TMPDIR).some((name) => name.startsWith('reverify-oc'));
  const restored = killed ? await (byCommand ? restoreOn(lab, { TMPDIR }) : restoreHere(lab)) : run;
  expect(restored.exitCode, `${where}\n${restored.all}`).to.equal(0);
  expect(differences(before, await stateOf(lab)), `${where}\n${restored.all}`).to.deep.equal([]);
  expect(
    readdirSync(TMPDIR).filter((name) => name.startsWith('reverify-oc')),
    where,
  ).to.deep.equal([]);
  return killed ? 'killed' : run.all.includes('Clean up') ? 'wrote' : 'only read';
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
const profileOf = (id: string) => faults.find(({ name }) => name === id)?.profile ?? 'aws-upi';
/** They write as another bug does, or only inside their own namespace. REVERIFY_KILL_EVERYWHERE tries them at every write too. */
const isSampled = ({ id, brokenKubernetes }: Bug) =>
  !process.env.REVERIFY_KILL_EVERYWHERE &&
  (!!brokenKubernetes || ['BZ-2041814', 'OCPBUGS-2079', 'OCPBUGS-31710'].includes(id));
const cases: Case[] = [
  ...(await loadBugs()).map((bug) => ({
    name: bug.id,
    args: ['--bug', bug.id],
    profile: profileOf(bug.id),
    everyObjectWrite: isSampled(bug) ? 3 : undefined,
  })),
  { name: 'BZ-1779348 on a whole pool', args: ['--bug', 'BZ-1779348', '--pool', 'worker'], profile: 'aws-upi' },
  ...Object.entries({
    'OC-1': 'oc create, --raw and apply',
    'OC-2': 'oc label, annotate, patch, scale, set and replace',
    'OC-3': 'oc new-project, and finalizers',
    'OC-4': 'oc adm taint, cordon and drain',
  }).map(([id, name]) => ({
    name,
    args: [...ocWrites, '--bug', id],
    profile: 'azure-vmss',
    everyObjectWrite: process.env.REVERIFY_KILL_EVERYWHERE ? undefined : 1,
  })),
];

for (const profile of new Set(cases.map((one) => one.profile))) {
  describe(`kill -9 at every write, then restore, on ${profile}`, function () {
    this.timeout(30 * 60_000);
    const labs: TestedLab[] = [];
    before(async function () {
      this.timeout(labStartMs);
      for (let count = 0; count < labsAtOnce; count++) {
        const lab = await startTestLab({ profile });
        if (cases.some((one) => one.profile === profile && one.args[0] === '--spec')) await giveOthersObjects(lab);
        labs.push({ ...lab, before: await stateOf(lab), TMPDIR: scratch() });
      }
    });
    after(() => Promise.all(labs.map((lab) => lab.stop())));

    for (const tried of cases.filter((one) => one.profile === profile)) {
      it(tried.name, async function () {
        let [next, more] = [1, true];
        const ends: string[] = [];
        const work = async (lab: TestedLab) => {
          while (more) {
            const end = await killAndRestore(lab, tried, next++ * (tried.everyObjectWrite ?? 1)).catch(
              (error) => ((more = false), Promise.reject(error)),
            );
            ends.push(end);
            more &&= end === 'killed';
          }
        };
        const [failure] = (await Promise.allSettled(labs.map(work))).filter((outcome) => outcome.status === 'rejected');
        if (failure) throw failure.reason;
        const kills = ends.filter((end) => end === 'killed').length;
        // Taking the lock, one step with its write and its undo, and giving the lock up.
        if (ends.includes('wrote')) expect(kills).to.be.at.least(tried.everyObjectWrite ? 1 : 6);
        this.test.title += ` (${kills} kill points)`;
      });
    }
  });
}
