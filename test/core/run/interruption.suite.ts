import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import type { Lab } from '../../../lab/index.ts';
import { blockDrains } from '../../support/blocked-drains.ts';
import { leavingNoTrace, resultsIn, runOn, withPage } from '../../support/cli.ts';
import { startFront } from '../../support/front.ts';
import { eventually, oc } from '../../support/lab.ts';
import { ownSpec, restoreOn, startRun } from '../../support/running.ts';

const twoReboots = ['--bug', 'BZ-1779348', '--bug', 'BZ-1946513'];
const statuses = ({ verdict }) => verdict.checks.map(({ status }) => status);

/** Labels a node, and then waits for as long as it is left to. */
const holder = `
import { bug, check, nodes, pending, step } from 'reverify';
bug('OWN-1', { title: 'Holds the cluster', component: 'Test' }, () => {
  check('waits', {}, async ({ cluster }) => {
    const [{ metadata }] = await cluster.list(nodes);
    await cluster.change.label(nodes, metadata, 'node.openshift.io/os_id', 'ours');
    await step('Holding', () => cluster.waitForObject(nodes, metadata, { who: 'it', to: 'end', deadline: 'check', blame: 'cluster', until: () => pending('no') }));
  });
});`;

export function interruptionSuite(lab: Lab) {
  describe('a run that does not end well', () => {
    const pause = (paused: boolean) =>
      oc(lab, ['patch', 'mcp', 'worker', '--type=merge', '-p', JSON.stringify({ spec: { paused } })]);

    it('names a blocking budget during the wait; on SIGINT and SIGTERM it writes reports first, and still cleans up', () =>
      leavingNoTrace(lab, async () => {
        const unblock = await blockDrains(lab);
        const run = startRun(lab, ['--bug', 'BZ-1840881', ...twoReboots], withPage);
        await run.printed(/\[BZ-1840881\] passed/);
        await run.printed(/Pod shop\/db-0 cannot be evicted: PodDisruptionBudget shop\/db allows 0 disruptions/);
        run.kill('SIGINT');
        await run.printed(/SIGINT: stopping/);
        run.kill('SIGTERM');
        await run.printed(/SIGTERM: stopping/);
        await run.printed(/SIGINT: stopping[^]*Clean up/);

        const early = resultsIn(run.out);
        expect([early.verdict.exitCode, early.verdict.restored, ...statuses(early)]).to.deep.equal([
          130,
          false,
          'passed',
          'broken',
          'broken',
        ]);
        expect(readFileSync(join(run.out, 'junit_reverify.xml'), 'utf8')).to.include('tests="3"');
        expect(existsSync(join(run.out, 'reverify-summary.html'))).to.equal(true);

        await unblock();
        const ended = await run.ended;
        expect([ended.exitCode, ended.verdict.restored, ...statuses(ended)], ended.output).to.deep.equal([
          130,
          true,
          'passed',
          'broken',
          'broken',
        ]);
        return ended;
      }));

    it('writes its reports after a signal although a write is waiting for the API', () =>
      leavingNoTrace(lab, async () => {
        let api: 'up' | 'away' | 'back' = 'up';
        using front = await startFront(lab.kubeconfig, (request) => {
          if (api === 'up' && request.method === 'PUT') api = 'away';
          return api === 'away' ? (request.socket.destroy(), 'handled') : undefined;
        });
        // With so slow a heartbeat, the first PUT is that of the first undo step.
        const run = startRun(lab, ['--kubeconfig', front.kubeconfig, ...ownSpec(holder)], {
          ...withPage,
          REVERIFY_HEARTBEAT: '5m',
        });
        await eventually(() => expect(api).to.equal('away'));
        run.kill('SIGINT');
        await eventually(() =>
          expect(readFileSync(join(run.out, 'reverify-summary.html'), 'utf8')).to.include('SIGINT'),
        );
        expect(resultsIn(run.out).verdict).to.include({ exitCode: 130, restored: false });

        api = 'back';
        const ended = await run.ended;
        expect([ended.exitCode, ended.verdict.restored], ended.output).to.deep.equal([130, true]);
        return ended;
      }));

    it('stops waiting for a rollout whose KubeletConfig someone has deleted', () =>
      leavingNoTrace(lab, async () => {
        const unblock = await blockDrains(lab);
        const run = startRun(lab, ['--bug', 'BZ-1779348']);
        await run.printed(/draining/);
        await oc(lab, ['delete', 'kubeletconfig', '-l', 'reverify.io/run']);
        await run.printed(/Clean up/);
        await unblock();
        const ended = await run.ended;
        expect(ended.check('BZ-1779348').reason, ended.output).to.match(
          /no longer rendered from .* KubeletConfig reverify-/,
        );
        expect([ended.exitCode, ended.verdict.restored], ended.output).to.deep.equal([3, true]);
        return ended;
      }));

    it('breaks later disruptive checks when cleanup fails, says what remains, and leaves it to restore', () =>
      leavingNoTrace(lab, async () => {
        const unblock = await blockDrains(lab);
        const run = startRun(lab, [...twoReboots, '--bug', 'NMO-34']);
        await run.printed(/draining/);
        await pause(true);
        await unblock();
        const ended = await run.ended;
        expect([ended.exitCode, ended.verdict.restored, ...statuses(ended)], ended.output).to.deep.equal([
          3,
          false,
          'broken',
          'broken',
          'broken',
        ]);
        for (const rider of ['BZ-1779348', 'BZ-1946513'])
          expect(ended.check(rider).reason).to.match(
            /Pool worker is paused[^]*oc label nodes \S+ node-role[^]*oc delete kubeletconfigs[^]*oc delete machineconfigpools/,
          );
        expect(ended.check('NMO-34').reason).to.include('the cleanup of an earlier check did not finish');
        expect(await oc(lab, ['get', 'mcp', '-o', 'name'])).to.match(/\/zz[0-9a-f]{8,13}$/m);

        const next = await runOn(lab, twoReboots);
        expect([next.exitCode, next.output]).to.satisfy(
          ([code, output]) => code === 3 && /An earlier run left 3 changes .* `reverify restore`/.test(output),
        );
        expect((await restoreOn(lab)).exitCode).to.equal(3);
        // A cordoned worker uses up maxUnavailable, which keeps restore waiting until it has been interrupted.
        const other = (await oc(lab, ['get', 'nodes', '-l', 'node-role.kubernetes.io/worker', '-o', 'name'])).split(
          '\n',
        )[1];
        await oc(lab, ['adm', 'cordon', other]);
        await pause(false);

        const interrupted = restoreOn(lab);
        interrupted.stdout.on('data', (chunk) => String(chunk).includes('is cordoned') && interrupted.kill('SIGTERM'));
        expect((await interrupted).exitCode).to.equal(143);
        await oc(lab, ['adm', 'uncordon', other]);
        for (const time of ['first', 'second']) expect((await restoreOn(lab)).exitCode, time).to.equal(0);
      }));

    it('keeps a second run and restore away from a live run, which SIGTERM then ends', () =>
      leavingNoTrace(lab, async () => {
        const first = startRun(lab, ownSpec(holder));
        await first.printed(/Holding/);
        const [second, restore] = await Promise.all([runOn(lab, twoReboots), restoreOn(lab)]);
        expect([second.exitCode, ...statuses(second)]).to.deep.equal([3, 'broken', 'broken']);
        expect(second.output).to.match(/locked by .+@.+ since \d{4}-\d\d-\d\dT/);
        expect([restore.exitCode, restore.all.includes('A run is at work')]).to.deep.equal([3, true]);
        expect(await oc(lab, ['get', 'nodes', '-l', 'node.openshift.io/os_id=ours', '-o', 'name'])).to.not.equal('');
        first.kill('SIGTERM');
        expect((await first.ended).exitCode).to.equal(143);
      }));

    it('writes nothing more after it was frozen and restore took over', () =>
      leavingNoTrace(lab, async () => {
        const run = startRun(lab, ownSpec(holder), { REVERIFY_HEARTBEAT: '200ms' });
        await run.printed(/Holding/);
        run.kill('SIGSTOP');
        const restored = await restoreOn(lab).finally(() => run.kill('SIGCONT'));
        expect(restored.exitCode, restored.all).to.equal(0);
        const ended = await run.ended;
        expect([ended.exitCode, ended.check('OWN-1').reason]).to.satisfy(
          ([code, reason]) => code === 3 && reason.includes('writes nothing more'),
        );
      }));

    it("really stops a check that timed out, and keeps it out of the next one's results", async () => {
      const spec = ownSpec(`
      import { attach, bug, check, expect, nodes, step } from 'reverify';
      let wake, lateWrite;
      bug('OWN-2', { title: 'Outlives its deadline', component: 'Test' }, () => {
        check('hangs', {}, async ({ cluster }) => {
          const [{ metadata }] = await cluster.list(nodes);
          await cluster.change.label(nodes, metadata, 'early', 'yes');
          lateWrite = new Promise((resolve) => (wake = resolve)).then(() => {
            attach('straggler', 'x');
            return cluster.change.label(nodes, metadata, 'late', 'yes');
          });
          await step('Hang', () => lateWrite);
        });
        check('comes next', {}, async () => {
          wake();
          expect(await lateWrite.then(() => 'written', () => 'refused')).to.equal('refused');
        });
      });`);
      const run = await leavingNoTrace(lab, () => runOn(lab, spec, { REVERIFY_DEADLINES_CHECK: '10s' }));
      expect([run.exitCode, ...statuses(run)], run.output).to.deep.equal([3, 'broken', 'passed']);
      expect(run.check('OWN-2')).to.deep.include({ stoppedIn: ['Hang'] });
      expect(JSON.stringify(run.run)).to.not.include('straggler');
    });
  });
}
