// All the built-in bugs in one run.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { cleanEnv, resultsIn, root, runOn, scratch } from '../support/cli.ts';
import { startTestLab } from '../support/lab.ts';
import { ratioRow, requireSuccess, type Row, type Size } from './rows.ts';
import { witness } from './witness.ts';

const released = '6c5ce9d';
const slowest = ['--bug', 'BZ-1779348'];
const passedIn = ({ verdict }) => verdict.bugs.filter(({ status }) => status === 'passed').length;

export async function wholeCatalogue({ tiny }: Size): Promise<Row[]> {
  const rebootTime = tiny ? '1s' : '60s';
  // A lab for each, since a run leaves rendered configs that the next would find ready.
  const measure = async (args: string[]) => {
    const lab = await startTestLab({ profile: 'aws-upi', rebootTime });
    try {
      const { seen } = await witness(lab);
      const startMs = performance.now();
      const run = await runOn(lab, args);
      const seconds = (performance.now() - startMs) / 1000;
      requireSuccess(run);
      return { seconds, reboots: seen.reboots, bugs: run.verdict.bugs.length, passed: passedIn(run) };
    } finally {
      await lab.stop();
    }
  };
  const all = tiny ? [...slowest, '--bug', 'NMO-34'] : [];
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

export async function npmStart({ tiny }: Size): Promise<Row[]> {
  const old = scratch();
  await execa('git', ['archive', released], { cwd: root }).pipe('tar', ['-x', '-C', old]);
  symlinkSync(join(root, 'node_modules'), join(old, 'node_modules'));
  const start = async (cwd: string, args: string[]) => {
    const env = cleanEnv({ ARTIFACT_DIR: scratch(), npm_config_update_notifier: 'false' });
    // Without its scripts, npm does not reinstall the packages that both trees share.
    const options = { cwd, env, extendEnv: false, all: true, reject: false } as const;
    const { exitCode, all, durationMs } = await execa('npm', ['start', '--ignore-scripts', '--', ...args], options);
    requireSuccess({ exitCode, output: all });
    return { seconds: durationMs / 1000, passed: passedIn(resultsIn(env.ARTIFACT_DIR)) };
  };
  // One bug on one lab first, so that neither pays for fetching programs or compiling its source.
  const one = [...slowest, '--profile', 'aws-upi'];
  const warm = async (cwd: string) => {
    const first = await start(cwd, one);
    return tiny ? first : start(cwd, []);
  };
  const [before, now] = [await warm(old), await warm(root)];
  const measure = `npm start for ${now.passed} bugs, against commit ${released} for ${before.passed}`;
  return [ratioRow(measure, now.seconds, before.seconds, 2)];
}
