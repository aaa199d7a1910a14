import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execaNode } from 'execa';
import { loadBugs } from '../../../cli/specs.ts';
import type { Bug } from '../../../core/run/catalog.ts';
import { differences, labFaults, snapshot, type Lab, type Snapshot } from '../../../lab/index.ts';
import { cleanEnv, resultsIn, reverify, root, scratch, useLab, warmTmpdir } from '../../support/cli.ts';
import { giveOthersObjects, ocWrites, othersDeployments } from '../../support/others-objects.ts';
import { restoreOn } from '../../support/running.ts';
import type { Ending, Order } from './cut-off-runs.ts';

const everywhere = !!process.env.REVERIFY_KILL_EVERYWHERE;
/** A restore waits for six missed beats. */
const quickBeat = { REVERIFY_HEARTBEAT: '100ms' };

interface Case {
  name: string;
  flags: { bug: string[]; spec?: string[]; pool?: string };
  profile: string;
  /** Kills only after writes to other objects than the ledger, and only after every so many of them. */
  everyObjectWrite?: number;
  half?: 'odd' | 'even';
}

const faults = await labFaults();
const profileOf = (id: string) => faults.find(({ name }) => name === id)?.profile ?? 'aws-upi';
/** They write as another bug does, or only inside their own namespace. */
const isSampled = ({ id, brokenKubernetes }: Bug) =>
  !everywhere && (!!brokenKubernetes || ['BZ-2041814', 'OCPBUGS-2079', 'OCPBUGS-31710'].includes(id));
const cases: Case[] = [
  ...(await loadBugs()).map((bug) => ({
    name: bug.id,
    flags: { bug: [bug.id] },
    profile: profileOf(bug.id),
    everyObjectWrite: isSampled(bug) ? 3 : undefined,
  })),
  // It takes longer than any lab's share, so the first and the last have half each.
  ...(['odd', 'even'] as const).map((half) => ({
    name: `BZ-1779348 on a whole pool, at the ${half} writes`,
    flags: { bug: ['BZ-1779348'], pool: 'worker' },
    profile: 'aws-upi',
    half,
  })),
  ...Object.entries({
    'OC-1': 'oc create, --raw and apply',
    'OC-2': 'oc label, annotate, patch, scale, set and replace',
    'OC-3': 'oc new-project, and finalizers',
    'OC-4': 'oc adm taint, cordon and drain',
  }).map(([id, name]) => ({
    name,
    flags: { bug: [id], spec: ocWrites.slice(1) },
    profile: 'azure-vmss',
    everyObjectWrite: everywhere ? undefined : 1,
  })),
];

/** How many labs share a profile's cases. Each has a file, such as aws-upi-2.test.ts, so that they run side by side. */
function labsOf(profile: string): number {
  const files = readdirSync(import.meta.dirname).filter((file) => new RegExp(`^${profile}-\\d+\\.slow`).test(file));
  if (files.length === 0) throw new Error(`No file tries the kill points on ${profile}.`);
  return files.length;
}
for (const { profile } of cases) labsOf(profile);

const stateOf = async (lab: Lab): Promise<Snapshot> => ({
  ...(await snapshot(lab)),
  ...(await othersDeployments(lab)),
});

const ocFoldersIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith('reverify-oc'));

/** `reverify run`, a real SIGKILL, and `reverify restore`. */
async function killCommand(lab: Lab, { flags, write, objectsOnly }: Order, TMPDIR: string): Promise<Ending> {
  const env = {
    NODE_OPTIONS: `--import=${new URL('die-at-write.js', import.meta.url)}`,
    DIE_AT_WRITE: String(write),
    DIE_AT_OBJECTS_ONLY: objectsOnly ? 'yes' : undefined,
    TMPDIR,
    ...quickBeat,
  };
  const out = scratch();
  const args = Object.entries({ ...flags, out }).map(([flag, value]) => `--${flag}=${value}`);
  const run = await reverify(['run', '--config', lab.settingsFile, '--allow-disruption', ...args], { env });
  const diedAfter = run.signal === 'SIGKILL' ? /died after (.*)/.exec(run.all)[1] : undefined;
  const { exitCode, all } = diedAfter ? await restoreOn(lab, { TMPDIR }) : run;
  expect(ocFoldersIn(TMPDIR), `write ${write}, ${diedAfter}`).to.deep.equal([]);
  return { diedAfter, result: resultsIn(out).run, exitCode, output: all };
}

function startCutOffRuns({ kubeconfig, hubKubeconfig, settingsFile }: Lab) {
  const TMPDIR = warmTmpdir();
  const host = execaNode(join(import.meta.dirname, 'cut-off-runs.ts'), [kubeconfig, hubKubeconfig].filter(Boolean), {
    nodeOptions: ['--import', join(root, 'cli/load-typescript.js')],
    cwd: scratch(),
    env: cleanEnv({ TMPDIR, ...quickBeat }),
    extendEnv: false,
    reject: false,
  });
  const cutOffRun = async (order: Order): Promise<Ending> => {
    await host.sendMessage({ ...order, flags: { ...order.flags, config: settingsFile, allowDisruption: true } });
    const ending = (await host.getOneMessage().catch(async () => expect.fail((await host).stderr))) as Ending;
    if (!ending.diedAfter) expect(ocFoldersIn(TMPDIR)).to.deep.equal([]);
    return ending;
  };
  return { cutOffRun, stop: () => (host.kill(), host) };
}

/** Declares the tests of this one of the profile's labs, counted from 1. */
export function killPoints(profile: string, labNumber: number) {
  const labs = labsOf(profile);
  const share = cases
    .filter((one) => one.profile === profile)
    // The long ones are dealt out first.
    .sort((one, other) => (one.everyObjectWrite ?? 0) - (other.everyObjectWrite ?? 0))
    .filter(({ half }, at) => labNumber === (half ? { odd: 1, even: labs }[half] : (at % labs) + 1));

  describe(`death at every write, then restore, on ${profile}`, function () {
    this.timeout(30 * 60_000);
    const lab = useLab({ profile });
    const TMPDIR = warmTmpdir();
    let found: Snapshot;
    let host: ReturnType<typeof startCutOffRuns>;
    before(async () => {
      host = startCutOffRuns(lab);
      if (share.some(({ flags }) => flags.spec)) await giveOthersObjects(lab);
      found = await stateOf(lab);
    });
    after(() => host?.stop());

    async function dieAndRestore(order: Order, really: boolean): Promise<Ending> {
      const ending = await (really ? killCommand(lab, order, TMPDIR) : host.cutOffRun(order));
      const where = `write ${order.write}, ${really ? 'killed' : 'cut off'} after ${ending.diedAfter}\n${ending.output}`;
      expect(ending.exitCode, where).to.equal(0);
      expect(differences(found, await stateOf(lab)), where).to.deep.equal([]);
      // That oc has a connection of its own, and only a real kill leaves it running.
      return ending.diedAfter === 'oc debug' && !really ? dieAndRestore(order, true) : ending;
    }

    for (const { name, flags, everyObjectWrite, half } of share) {
      it(name, async function () {
        let kills = 0;
        for (; ; kills++) {
          const write = (kills + 1) * (everyObjectWrite ?? (half ? 2 : 1)) - Number(half === 'odd');
          const order = { flags, write, objectsOnly: !!everyObjectWrite };
          const { diedAfter, result } = await dieAndRestore(order, everywhere || kills % 10 === 3);
          if (diedAfter) continue;
          // Taking the lock, one step with its write and its undo, and giving the lock up.
          if (JSON.stringify(result).includes('Clean up')) expect(kills).to.be.at.least(everyObjectWrite ? 1 : 6);
          break;
        }
        this.test.title += ` (${kills} kill points)`;
      });
    }
  });
}
