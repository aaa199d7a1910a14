import { expect } from 'chai';
import fc from 'fast-check';
import { withNested } from '../../../reports/run-facts.ts';
import { leavingNoTrace, runOn, useLab } from '../../support/cli.ts';
import { ownSpec, restoreOn, startRun } from '../../support/running.ts';
import { witnessNodes } from '../../support/witness.ts';

const riders = ['BZ-1779348', 'BZ-1946513', 'OCPBUGS-2079'];
/** A shared canary, a drain, a machine, an empty pool, and pods under a budget, bound and unbound. */
const bugs = [...riders, 'NMO-34', 'BZ-1697968', 'BZ-1840881', 'K8S-83906', 'K8S-103414'].flatMap((id) => [
  '--bug',
  id,
]);
const seed = Number(process.env.REVERIFY_SEED ?? 20261225);

describe('several checks in flight', () => {
  const lab = useLab();
  let whole: Awaited<ReturnType<typeof runOn>>;
  let seen: object;

  before(async () => {
    using witness = await witnessNodes(lab);
    whole = await leavingNoTrace(lab, () => runOn(lab, bugs, { REVERIFY_MAX_WORKERS_OUT: '1' }));
    ({ seen } = witness);
  });

  it('pass together, with one worker out at a time and two reboots, and see no change but their own', () => {
    expect([whole.exitCode, seen, whole.run.warnings], whole.output).to.deep.equal([0, { reboots: 2, mostOut: 1 }, []]);
    for (const id of riders) {
      const commands = withNested(whole.check(id)).flatMap((step) => step.commands.map(({ text }) => text));
      expect(commands.join('\n'))
        .to.include('reservedSystemCPUs')
        .and.include('ephemeral-storage')
        .and.include('memory');
    }
  });

  it('take out two workers at once where a setting allows it', async () => {
    // Neither check can end before the other has cordoned its node.
    const spec = ownSpec(`
      import { bug, check, nodes } from 'reverify';
      import { nodeToDisturb } from 'reverify/node';
      const arrivals = [];
      const needs = { node: { meet: ({ cluster }) => nodeToDisturb(cluster) } };
      for (const id of ['OWN-1', 'OWN-2']) bug(id, { title: 'Cordons', component: 'Test' }, () =>
        check('cordons', { needs, disrupts: 'cordons', beside: 'anything' }, async ({ cluster, node }) => {
          await cluster.change.set(nodes, node.metadata, ['spec', 'unschedulable'], true);
          await new Promise((resolve) => arrivals.push(resolve) === 2 && arrivals.forEach((go) => go()));
        }));`);
    using witness = await witnessNodes(lab);
    const env = { REVERIFY_MAX_WORKERS_OUT: '2', REVERIFY_DEADLINES_CHECK: '1m' };
    const run = await leavingNoTrace(lab, () => runOn(lab, spec, env));
    expect([run.exitCode, witness.seen.mostOut, run.run.warnings], run.output).to.deep.equal([0, 2, []]);
  });

  // Progress is counted in lines, so that a point falls at about the same stage on any machine.
  const signals = ['SIGKILL', 'SIGINT', 'SIGKILL', 'SIGTERM'] as const;
  const shares = fc.sample(fc.noBias(fc.integer({ min: 10, max: 80 })), { seed, numRuns: signals.length });
  for (const [index, signal] of signals.entries()) {
    it(`leave nothing after ${signal} at ${shares[index]}% of the run (REVERIFY_SEED=${seed})`, () =>
      leavingNoTrace(lab, async () => {
        const lines = whole.output.split('\n').filter((line) => line.startsWith('[')).length;
        expect(lines, whole.output).to.be.above(20);
        const run = startRun(lab, bugs, signal === 'SIGKILL' ? { REVERIFY_HEARTBEAT: '300ms' } : {});
        await run.printed(new RegExp(`^(?:[^\\n]*\\n){${Math.ceil((lines * shares[index]) / 100)}}`));
        run.kill(signal);
        const ended = await run.ended;
        if (signal === 'SIGKILL') {
          const restored = await restoreOn(lab);
          expect([ended.verdict.restored, restored.exitCode], restored.all).to.deep.equal([false, 0]);
        } else {
          const exitCode = signal === 'SIGINT' ? 130 : 143;
          expect([ended.exitCode, ended.verdict.restored], ended.output).to.deep.equal([exitCode, true]);
          expect(ended.verdict.checks.map(({ status }) => status))
            .to.include('broken')
            .and.not.include('failed');
        }
        return ended;
      }));
  }
});
