// A run dies after its first write, then after its second, and so on. Each time the cluster is restored and compared.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import { execaNode } from 'execa';
import type { RunResult } from '../../../core/scenario/result.ts';
import { differences, type Lab, type Snapshot } from '../../../lab/index.ts';
import { cleanEnv, noPage, resultsIn, reverify, root, scratch, useLab } from '../../support/cli.ts';
import { giveOthersObjects } from '../../support/others-objects.ts';
import { labAllowances, restoreOn } from '../../support/running.ts';
import type { Ending, Order } from './cut-off-runs.ts';
import { stateOf } from './state.ts';

export interface Points {
  /** Writes to the ledger do not count. */
  objectsOnly?: boolean;
  /** The write after which the nth run dies, both counted from 1. Undefined lets that run finish. */
  nth(nth: number): number | undefined;
}

export interface Case {
  name: string;
  flags: { bug: string[]; spec?: string[]; pool?: string };
  profile: string;
  points: Points;
  leaves?: RegExp;
}

export const everywhere = !!process.env.REVERIFY_KILL_EVERYWHERE;
export const everyWrite: Points = { nth: (nth) => nth };
export const everyObjectWrite: Points = { ...everyWrite, objectsOnly: true };

/** A restore waits for six missed beats. */
const quickBeat = { REVERIFY_HEARTBEAT: '100ms', ...labAllowances };

interface Runner {
  run(order: Order): Promise<Ending>;
  restore(): Promise<Ending>;
}

const ocFoldersIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith('reverify-oc'));

/** `reverify run`, a real SIGKILL, and `reverify restore`. */
function commands(lab: Lab): Runner {
  const TMPDIR = scratch();
  return {
    async run({ flags, write, objectsOnly }) {
      const env = {
        NODE_OPTIONS: `--import=${new URL('die-at-write.js', import.meta.url)}`,
        DIE_AT_WRITE: String(write),
        DIE_AT_OBJECTS_ONLY: objectsOnly ? 'yes' : undefined,
        TMPDIR,
        ...quickBeat,
        ...noPage,
      };
      const out = scratch();
      const args = Object.entries({ ...flags, out }).map(([flag, value]) => `--${flag}=${value}`);
      const run = await reverify(['run', '--config', lab.settingsFile, '--allow-disruption', ...args], { env });
      const diedAfter = run.signal === 'SIGKILL' ? /died after (.*)/.exec(run.all)[1] : undefined;
      if (!diedAfter) expect(ocFoldersIn(TMPDIR)).to.deep.equal([]);
      return { diedAfter, result: resultsIn(out).run, exitCode: run.exitCode, output: run.all };
    },
    async restore() {
      const { exitCode, all } = await restoreOn(lab, { TMPDIR });
      expect(ocFoldersIn(TMPDIR), all).to.deep.equal([]);
      return { exitCode, output: all };
    },
  };
}

function startCutOffRuns({ kubeconfig, hubKubeconfig, settingsFile }: Lab): Runner & { stop(): Promise<unknown> } {
  const TMPDIR = scratch();
  const host = execaNode(join(import.meta.dirname, 'cut-off-runs.ts'), [kubeconfig, hubKubeconfig].filter(Boolean), {
    nodeOptions: ['--import', join(root, 'cli/load-typescript.js')],
    cwd: scratch(),
    env: cleanEnv({ TMPDIR, ...quickBeat }),
    extendEnv: false,
    reject: false,
  });
  const ask = async (message: Order | 'restore'): Promise<Ending> => {
    await host.sendMessage(message);
    return (await host.getOneMessage().catch(async () => expect.fail((await host).stderr))) as Ending;
  };
  return {
    async run(order) {
      const ending = await ask({ ...order, flags: { ...order.flags, config: settingsFile, allowDisruption: true } });
      if (!ending.diedAfter) expect(ocFoldersIn(TMPDIR)).to.deep.equal([]);
      return ending;
    },
    restore: () => ask('restore'),
    stop: () => (host.kill(), host),
  };
}

/** Each file, such as aws-upi-2.nightly.ts, has one lab. A profile's cases are dealt out among its files of that tier. */
function shareOf(cases: Case[], file: string): { profile: string; share: Case[] } {
  const [, profile, number, tier] = /^(.*)-(\d+)\.(\w+)\.ts$/.exec(basename(file));
  const labsOf = (name: string) =>
    readdirSync(import.meta.dirname).filter((other) => new RegExp(`^${name}-\\d+\\.${tier}\\.ts$`).test(other)).length;
  const homeless = cases.find((one) => labsOf(one.profile) === 0);
  if (homeless) throw new Error(`There is no ${homeless.profile}-1.${tier}.ts to try "${homeless.name}".`);
  const ofProfile = cases.filter((one) => one.profile === profile);
  return { profile, share: ofProfile.filter((_, at) => (at % labsOf(profile)) + 1 === Number(number)) };
}

const cleansUp = ({ checks }: RunResult) => checks.some(({ steps }) => steps.some(({ role }) => role === 'cleanup'));

/** Declares the tests of the calling file's share. */
export function killPoints(cases: Case[], file: string) {
  const { profile, share } = shareOf(cases, file);

  describe(`death after a write, then restore, on ${profile}`, function () {
    // The nightly sweep has seven labs at once, perhaps on two cores.
    this.timeout(60 * 60_000);
    const lab = useLab({ profile });
    let found: Snapshot;
    let cutOff: ReturnType<typeof startCutOffRuns>;
    let killed: Runner;
    let runs = 0;
    before(async () => {
      [cutOff, killed] = [startCutOffRuns(lab), commands(lab)];
      if (share.some(({ flags }) => flags.spec)) await giveOthersObjects(lab);
      found = await stateOf(lab);
    });
    after(() => cutOff?.stop());
    const changes = async () => differences(found, await stateOf(lab));

    async function dieAndRestore(runner: Runner, order: Order, whileDead: () => Promise<void>): Promise<Ending> {
      const ending = await runner.run(order);
      const { diedAfter } = ending;
      if (diedAfter) await whileDead();
      const { exitCode, output } = diedAfter ? await runner.restore() : ending;
      const where = `write ${order.write}, ${runner === killed ? 'killed' : 'cut off'} after ${diedAfter}\n${output}`;
      // A witness that cannot read the ledger's writes would count every heartbeat, and never let a run finish.
      if (order.objectsOnly) expect(String(diedAfter), where).to.not.match(/^PUT .*\/configmaps\/reverify-ledger/);
      expect(exitCode, where).to.equal(0);
      expect(await changes(), where).to.deep.equal([]);
      // That oc has a connection of its own, and only a real kill leaves it running.
      return diedAfter === 'oc debug' && runner === cutOff ? dieAndRestore(killed, order, whileDead) : ending;
    }

    for (const { name, flags, points, leaves } of share) {
      it(name, async function () {
        const left: string[] = [];
        const noteWhatIsLeft = async () => {
          if (leaves && !left.some((change) => leaves.test(change))) left.push(...(await changes()));
        };
        let kills = -1;
        let ending: Ending;
        do {
          const order = { flags, write: points.nth(++kills + 1), objectsOnly: points.objectsOnly };
          ending = await dieAndRestore(everywhere || runs++ % 10 === 3 ? killed : cutOff, order, noteWhatIsLeft);
        } while (ending.diedAfter);
        this.test.title += ` (${kills} kill points)`;

        // Taking the lock, one step with its write and its undo, and giving the lock up. Held both ways, so that
        // neither a witness that sees no writes nor a result that shows no cleanup can pass.
        const fewest = points.objectsOnly ? 1 : 6;
        expect(kills >= fewest, `${kills} kill points, and ${ending.output}`).to.equal(cleansUp(ending.result));
        if (leaves) expect(left.join('\n'), 'what the kills left').to.match(leaves);
      });
    }
  });
}
