import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { leavingNoTrace, resultsIn, runOn, useLab } from '../support/cli.ts';
import { eventually, oc, ocCreate, ocJson } from '../support/lab.ts';
import { ownSpec, restoreOn, startRun } from '../support/running.ts';

const twoReboots = ['--bug', 'BZ-1779348', '--bug', 'BZ-1946513'];
const statuses = ({ verdict }) => verdict.checks.map(({ status }) => status);

/** Labels a node, and then waits for as long as it is left to. */
const holder = `
import { bug, check, nodes, pending, step } from 'reverify';
bug('OWN-1', { title: 'Holds the cluster', component: 'Test' }, () => {
  check('waits', {}, async ({ cluster }) => {
    const [{ metadata }] = await cluster.list(nodes);
    await cluster.change.label(nodes, metadata, 'kubernetes.io/arch', 'ours');
    await step('Holding', () => cluster.waitForObject(nodes, metadata, { who: 'it', to: 'end', deadline: 'check', blame: 'cluster', until: () => pending('no') }));
  });
});`;

describe('a run that does not end well', function () {
  this.timeout(180_000);
  const lab = useLab({ workers: 2 });
  const pause = (paused: boolean) =>
    oc(lab, ['patch', 'mcp', 'worker', '--type=merge', '-p', JSON.stringify({ spec: { paused } })]);

  /** Keeps the canary from draining, so that the test decides when the run may go on. */
  async function blockDrains() {
    const { items } = await ocJson(lab, ['get', 'nodes', '-l', 'node-role.kubernetes.io/worker']);
    const containers = [{ name: 'c', image: 'db' }];
    await ocCreate(lab, {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'shop', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } },
    });
    await eventually(() =>
      ocCreate(lab, {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { namespace: 'shop', name: 'db-0', labels: { app: 'db' } },
        spec: { nodeName: items[0].metadata.name, containers },
      }),
    );
    // A second pod that never starts makes the budget look as if it were recovering, so the run does not avoid the node.
    await ocCreate(lab, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'shop', name: 'db-1', labels: { app: 'db' } },
      spec: { nodeSelector: { no: 'where' }, containers },
    });
    await oc(lab, ['create', 'pdb', 'db', '-n', 'shop', '--selector=app=db', '--min-available=1']);
    await eventually(async () =>
      expect((await ocJson(lab, ['get', 'pdb', 'db', '-n', 'shop'])).status).to.include({
        currentHealthy: 1,
        expectedPods: 2,
      }),
    );
    return () => oc(lab, ['delete', 'namespace', 'shop']);
  }

  it('names a blocking budget during the wait; on SIGINT and SIGTERM it writes reports first, and still cleans up', () =>
    leavingNoTrace(lab, async () => {
      const unblock = await blockDrains();
      const run = startRun(lab, ['--bug', 'BZ-1840881', ...twoReboots]);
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

  it('breaks later disruptive checks when cleanup fails, says what remains, and leaves it to restore', () =>
    leavingNoTrace(lab, async () => {
      const unblock = await blockDrains();
      const run = startRun(lab, twoReboots);
      await run.printed(/draining/);
      await pause(true);
      await unblock();
      const ended = await run.ended;
      expect([ended.exitCode, ended.verdict.restored, ...statuses(ended)], ended.output).to.deep.equal([
        3,
        false,
        'broken',
        'broken',
      ]);
      expect(ended.check('BZ-1779348').reason).to.match(
        /Pool worker is paused[^]*oc label nodes \S+ node-role[^]*oc delete kubeletconfigs[^]*oc delete machineconfigpools/,
      );
      expect(ended.check('BZ-1946513').reason).to.include('the cleanup of an earlier check did not finish');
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
      expect(await oc(lab, ['get', 'nodes', '-l', 'kubernetes.io/arch=ours', '-o', 'name'])).to.not.equal('');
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
    const run = await leavingNoTrace(lab, () => runOn(lab, spec, { REVERIFY_DEADLINES_CHECK: '3s' }));
    expect([run.exitCode, ...statuses(run)], run.output).to.deep.equal([3, 'broken', 'passed']);
    expect(run.check('OWN-2')).to.deep.include({ stoppedIn: ['Hang'] });
    expect(JSON.stringify(run.run)).to.not.include('straggler');
  });
});
