// The built-in bugs in one run.
import { runOn, withPage } from '../support/cli.ts';
import { startTestLab } from '../support/lab.ts';
import { ratioRow, requireSuccess, type Row, type Size } from './rows.ts';
import { witness } from './witness.ts';

const slowest = ['--bug', 'BZ-1779348'];
/** Each needs a rollout of its own, or the whole cluster, so no scheduling can hide its time. */
const inTurnOnly = ['OCPBUGS-4101', 'OCPBUGS-33397', 'OCPBUGS-41920', 'OCPBUGS-60537'];
const passedIn = ({ verdict }) => verdict.bugs.filter(({ status }) => status === 'passed').length;

export async function wholeCatalogue({ tiny }: Size): Promise<Row[]> {
  const rebootTime = tiny ? '1s' : '60s';
  // A lab for each, since a run leaves rendered configs that the next would find ready.
  const measure = async (args: string[]) => {
    const lab = await startTestLab({ profile: 'aws-upi', rebootTime });
    try {
      const { seen } = await witness(lab);
      const startMs = performance.now();
      const run = await runOn(lab, args, { ...withPage, REVERIFY_MAX_WORKERS_OUT: '1' });
      const seconds = (performance.now() - startMs) / 1000;
      requireSuccess(run);
      return { seconds, reboots: seen.reboots, bugs: run.verdict.bugs.length, passed: passedIn(run) };
    } finally {
      await lab.stop();
    }
  };
  const all = tiny ? [...slowest, '--bug', 'NMO-34'] : inTurnOnly.flatMap((id) => ['--exclude', id]);
  const [alone, together, inTurn] = [
    await measure(slowest),
    await measure(all),
    await measure([...all, '--jobs', '1']),
  ];
  if (together.passed !== inTurn.passed)
    throw new Error(`${together.passed} bugs passed side by side, and ${inTurn.passed} in turn.`);
  return [
    ratioRow(
      `${together.bugs} bugs on aws-upi (${together.passed} apply) with ${rebootTime} reboots, against BZ-1779348 alone`,
      together.seconds,
      alone.seconds,
      1.25,
      `; --jobs 1: ${(inTurn.seconds / alone.seconds).toFixed(2)} times (${inTurn.seconds.toFixed(1)} s)`,
    ),
    ['Node reboots in that run', `${together.reboots}; --jobs 1: ${inTurn.reboots}`, '2', together.reboots === 2],
  ];
}
