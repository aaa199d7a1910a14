// How the CPU time of a command grows with ten times the work. Neither needs a lab.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { check, day, run, step, t0, written } from '../reports/samples.ts';
import { resultsIn, reverify, scratch } from '../support/cli.ts';
import { writeKubeconfig } from '../support/front.ts';
import { MockApi } from '../support/mock-api.ts';
import { ownSpec, usageMeter } from '../support/running.ts';
import { ratioRow, requireSuccess, type Row, type Size } from './rows.ts';

/** The whole command, with its start, its threads and its children. */
async function measure(args: string[], env: object = {}) {
  const [meter, out] = [usageMeter(), scratch()];
  const { exitCode, all, durationMs } = await reverify([...args, '--out', out], { env: { ...env, ...meter.env } });
  const { cpuSeconds, childCpuSeconds } = meter.read();
  return { exitCode, output: all, durationMs, seconds: cpuSeconds + childCpuSeconds, ...resultsIn(out) };
}

const smallChecks = (count: number) => `
  import { bug, check, defineKind, expect, step } from 'reverify';
  for (let nth = 1; nth <= ${count}; nth++)
    bug('SMALL-' + nth, { title: 'A small bug', component: 'Bench' }, () => {
      check('reads one object', { disrupts: false }, async ({ cluster }) => {
        const read = () => cluster.get(defineKind('v1', 'Namespace'), { name: 'default' });
        const { metadata } = await step('Read it', read);
        await step('It has its name', () => expect(metadata.name).to.equal('default'));
      });
    });`;

export async function manyChecks({ tiny }: Size): Promise<Row[]> {
  const count = tiny ? 2 : 50;
  const mock = await MockApi.start([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } }]);
  mock.answers['/version'] = { gitVersion: 'v1.34.3' };
  const env = { KUBECONFIG: writeKubeconfig({ cluster: { server: mock.url }, user: {} }) };
  const cpuFor = async (checks: number) => {
    const ran = await measure(['run', ...ownSpec(smallChecks(checks))], env);
    requireSuccess(ran);
    const passed = ran.verdict.checks.filter(({ status }) => status === 'passed').length;
    if (passed !== checks) throw new Error(`${passed} of ${checks} checks passed.`);
    return ran.seconds;
  };
  try {
    // Compiling the source would count for the first alone.
    await cpuFor(1);
    const [few, many] = [await cpuFor(count), await cpuFor(10 * count)];
    return [ratioRow(`CPU time for ${10 * count} small checks, against ${count}`, many, few, 10)];
  } finally {
    await mock.stop();
  }
}

export async function manyRuns({ tiny }: Size): Promise<Row[]> {
  const [count, bugs] = tiny ? [1, 2] : [20, 25];
  const checks = Array.from({ length: bugs }, (_, nth) =>
    check({ bug: `SMALL-${nth + 1}`, steps: ['Set it up', 'Wait for it', 'Judge it'].map((name) => step(name)) }),
  );
  const folders: string[] = [];
  for (let nth = 0; nth < 10 * count; nth++)
    folders.push(await written(scratch(), run({ name: `cluster-${nth}`, startMs: t0 + nth * day, checks })));

  // Compiling the source would count for the first alone.
  await measure(['report', folders[0]]);
  const [few, many] = [await measure(['report', ...folders.slice(0, count)]), await measure(['report', ...folders])];
  requireSuccess(few);
  const merged = many.verdict?.checks.length ?? 0;
  const hasPage = existsSync(join(many.out, 'reverify-summary.html'));
  return [
    ratioRow(
      `CPU time for merging ${10 * count} runs of ${bugs} checks, against ${count}`,
      many.seconds,
      few.seconds,
      12,
    ),
    [
      'That merge',
      `exit ${many.exitCode} after ${(many.durationMs / 1000).toFixed(1)} s, with ${merged} checks and ${hasPage ? 'its' : 'no'} page`,
      'ends whole',
      many.exitCode === 0 && hasPage && merged === folders.length * bugs,
    ],
  ];
}
