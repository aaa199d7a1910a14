import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { withNested } from '../../../reports/run-facts.ts';
import { resultsIn, reverify, scratch } from '../../support/cli.ts';
import { writeKubeconfig } from '../../support/front.ts';
import { MockApi } from '../../support/mock-api.ts';
import { ownSpec } from '../../support/running.ts';

/** `meet(name, n)` returns once n checks have come to it, so overlap is shown by an event and not by a time. */
const preamble = `
  import * as allure from ${JSON.stringify(import.meta.resolve('allure-js-commons'))};
  import { bug, check, claim, defineKind, defineSettle, expect, Inconclusive, note, Regression, step } from 'reverify';
  const about = { title: 'Ours', component: 'Test' };
  const rockets = defineKind('example.com/v1', 'Rocket');
  const anything = { disrupts: false, beside: 'anything' };
  const meetings = {};
  const meet = (name, count) => new Promise((resolve) => {
    if ((meetings[name] ??= []).push(resolve) >= count) meetings[name].forEach((go) => go());
  });
  const running = new Set();
  const watched = (name, work = () => new Promise((resolve) => setTimeout(resolve, 50))) => async (met) => {
    const beside = new Set(running);
    running.add(name);
    try { await step(name, () => work(met)); } finally { running.delete(name); }
    note('beside: ' + [...new Set([...beside, ...running])].sort());
  };`;

const operator = (name: string, available: boolean) => ({
  apiVersion: 'config.openshift.io/v1',
  kind: 'ClusterOperator',
  metadata: { name },
  status: { conditions: [{ type: 'Available', status: available ? 'True' : 'False', message: 'no routers' }] },
});

describe('checks side by side', () => {
  let mock: MockApi;
  beforeEach(async () => {
    const rocket = { apiVersion: 'example.com/v1', kind: 'Rocket', metadata: { name: 'r' } };
    mock = await MockApi.start([rocket, operator('ingress', true), operator('dns', true), operator('sick', false)]);
    mock.answers['/version'] = { gitVersion: 'v1.34.3' };
  });
  afterEach(() => mock.stop());

  async function run(source: string, args: string[] = [], env = {}) {
    const [out, KUBECONFIG] = [scratch(), writeKubeconfig({ cluster: { server: mock.url }, user: {} })];
    const { exitCode, all } = await reverify(
      ['run', ...ownSpec(preamble + source), '--allow-disruption', '--out', out, ...args],
      { env: { KUBECONFIG, REVERIFY_DEADLINES_CHECK: '30s', REVERIFY_DEADLINES_OPERATOR_QUIET: '100ms', ...env } },
    );
    const results = resultsIn(out);
    const statuses = Object.fromEntries(results.run.checks.map(({ bug, status }) => [bug, status]));
    return { exitCode, all, statuses, ...results };
  }
  const besideOf = (check) => check.notes.find((note) => note.startsWith('beside: '))?.slice(8);

  it('overlap where they say so, keep their findings apart, and start again for a claim that they lacked', async () => {
    const { exitCode, all, check, out } = await run(`
      const telling = (name) => watched(name, async () => {
        await allure.step('own ' + name, async () => { await meet('both', 2); await allure.tag('tag ' + name); });
      });
      const owning = { meet: async () => claim({ on: 'the pad', how: 'own' }) };
      let tries = 0;
      bug('A-1', about, () => check('a', { disrupts: false }, telling('a')));
      bug('A-2', about, () => check('b', anything, telling('b')));
      bug('A-3', about, () => check('silent', {}, watched('silent')));
      bug('A-4', about, () => { before(() => expect([...running]).to.eql([])); check('hooked', anything, watched('hooked')); });
      bug('A-5', about, () => check('pad1', { ...anything, needs: { owning } }, watched('pad1')));
      bug('A-6', about, () => check('pad2', { ...anything, needs: { owning } }, watched('pad2')));
      bug('A-7', about, () => check('loud', { disrupts: 'roars', beside: 'anything' }, watched('loud')));
      bug('A-8', about, () => check('writer', { beside: 'anything' }, watched('writer', async ({ cluster }) => {
        note('try ' + ++tries);
        await cluster.change.label(rockets, { name: 'r' }, 'a', 'b').catch(() => undefined);
      })));`);
    expect(exitCode, all).to.equal(0);
    expect(['A-3', 'A-4', 'A-8'].map((id) => besideOf(check(id)))).to.deep.equal(['', '', '']);
    expect(check('A-8').steps[0].notes).to.deep.equal(['try 2']);
    expect(besideOf(check('A-6'))).to.not.include('pad1');
    expect(besideOf(check('A-7')).split(',')).to.not.include('a');
    expect(mock.requests.filter((request) => /^PATCH .*rockets\/r(?!.*dryRun)/.test(request))).to.have.length(2);

    const results = readdirSync(join(out, 'allure-results'))
      .filter((name) => name.endsWith('-result.json'))
      .map((name) => readFileSync(join(out, 'allure-results', name), 'utf8'));
    const additions = results.flatMap((text) => {
      const added = text.match(/"(own|tag) [ab]"/g)?.sort();
      return added ? [`${/A-\d/.exec(text)[0]} ${added}`] : [];
    });
    expect(additions).to.have.members(['A-1 "own a","tag a"', 'A-2 "own b","tag b"']);
  });

  it('run in turn with --jobs 1', async () => {
    const source = `for (const n of [1, 2, 3]) bug('A-' + n, about, () => check('a', anything, watched('a' + n)));`;
    expect((await run(source, ['--jobs', '1'])).run.checks.map(besideOf)).to.deep.equal(['', '', '']);
  });

  it('are touched by a failed cleanup only where they need its claims', async () => {
    const { statuses, check, verdict } = await run(`
      const never = defineSettle('never', {}, async () => { throw new Inconclusive('It stays up.'); });
      const owning = (on) => ({ needs: { it: { meet: async () => claim({ on, how: 'own' }) } }, disrupts: 'x', beside: 'anything' });
      const namespaces = defineKind('v1', 'Namespace');
      bug('A-1', about, () => check('a', owning('the pad'), ({ cluster }) =>
        cluster.change.create(namespaces, { metadata: { name: 'pad' } }, { settle: never({}) })));
      bug('A-2', about, () => check('a', owning('the pad'), watched('a')));
      bug('A-3', about, () => check('a', owning('the tower'), watched('b')));
      bug('A-4', about, () => check('a', { disrupts: 'x' }, watched('c')));`);
    expect(statuses).to.deep.equal({ 'A-1': 'broken', 'A-2': 'broken', 'A-3': 'passed', 'A-4': 'broken' });
    expect(check('A-2').reason).to.include('cleanup of an earlier check did not finish, and this one needs the pad');
    expect(verdict.restored).to.equal(false);
  });

  it('share work once, and blame a rider only when it fails alone', async () => {
    const { exitCode, statuses, check } = await run(`
      const seat = (what, wish) => ({ meet: async ({ shares }) => shares?.({ what, wish, goesWith: () => true }) });
      let launches = 0;
      const rider = (id, what, { launch = () => {}, judge = () => {} } = {}) => bug(id, about, () =>
        check('rides', { ...anything, needs: { company: seat(what, id) } }, async ({ company }) => {
          const work = async (aboard) => { note('launch ' + ++launches); launch(aboard); return aboard; };
          const aboard = await step('Launch', () => company ? company.together('launch', () => work(company.wishes())) : work([id]));
          await step('Judge', () => judge(aboard));
        }));
      rider('A-1', 'a');
      rider('A-2', 'a', { judge: () => expect('bug').to.equal('fixed') });
      rider('A-3', 'a', { judge: (aboard) => expect(aboard).to.have.length(1) });
      const stalls = { launch: (aboard) => { if (aboard.length > 1) throw new Inconclusive('It stalled.'); } };
      rider('B-1', 'b', stalls);
      rider('B-2', 'b', stalls);
      const rejects = { launch: (aboard) => { if (aboard.includes('C-2')) throw new Regression('C-2 is rejected.'); } };
      rider('C-1', 'c', rejects);
      rider('C-2', 'c', rejects);`);
    expect([exitCode, statuses]).to.deep.equal([
      1,
      {
        'A-1': 'passed',
        'A-2': 'failed',
        'A-3': 'broken',
        'B-1': 'broken',
        'B-2': 'broken',
        'C-1': 'passed',
        'C-2': 'failed',
      },
    ]);
    expect(check('A-3').reason).to.match(/failed while sharing its set-up with A-1, A-2:[^]*Alone it passed/);
    expect(check('A-3').steps.map(({ name, status }) => `${name} ${status}`)).to.deep.equal([
      'Launch passed',
      'Judge broken',
      'Gather evidence passed',
      'Run it again alone passed',
    ]);
    const launches = (id: string) =>
      withNested(check(id)).flatMap(({ notes }) => notes.filter((note) => /^launch/.test(note)));
    expect(launches('A-1')).to.deep.equal(launches('A-3').slice(0, 1)).and.have.length(1);
    expect(launches('A-2')).to.not.deep.equal(launches('A-1'));
  });

  it('wait together for a node that another has, and leave the company with a write of their own', async () => {
    mock.apply('ADDED', {
      apiVersion: 'machineconfiguration.openshift.io/v1',
      kind: 'MachineConfigPool',
      metadata: { name: 'worker' },
      spec: {},
    });
    const { exitCode, all, check } = await run(`
      const node = (how) => ({ on: 'node a', how, chosen: true });
      let [met, launches] = [0, 0];
      const seat = { meet: async ({ shares }) => {
        if (++met > 3 && met < 7) await meet('kept', 4);
        claim(node('own'));
        return shares?.({ what: 'a', wish: 0, goesWith: () => true });
      } };
      for (const id of ['A-1', 'A-2', 'A-3']) bug(id, about, () =>
        check('rides', { ...anything, needs: { company: seat } }, async ({ company, cluster }) => {
          if (id === 'A-3') await cluster.change.create(defineKind('machineconfiguration.openshift.io/v1', 'MachineConfigPool'), { metadata: { name: 'p' }, spec: {} });
          const work = async () => note('launch ' + ++launches);
          await step('Launch', () => company ? company.together('launch', work) : work());
        }));
      bug('B-1', about, () => check('keeps', anything, watched('b', async () => { claim(node('keep')); await meet('kept', 4); })));`);
    expect(exitCode, all).to.equal(0);
    expect(['A-1', 'A-2', 'A-3'].map((id) => check(id).steps[0].notes[0])).to.deep.equal([
      'launch 1',
      'launch 1',
      'launch 2',
    ]);
  });

  it('take turns over one name, keep unbound pods from a disturbance, and take out one worker each', async () => {
    for (const name of ['a', 'b'])
      mock.apply('ADDED', { apiVersion: 'v1', kind: 'Node', metadata: { name }, spec: {} });
    const { exitCode, all, check } = await run(`
      const [namespaces, nodes] = [defineKind('v1', 'Namespace'), defineKind('v1', 'Node')];
      const making = (name, more = () => {}) => watched(name, async ({ cluster }) => {
        await cluster.change.create(namespaces, { metadata: { name } });
        await more(cluster);
      });
      const loud = { disrupts: 'x', beside: 'anything' };
      bug('A-1', about, () => check('a', anything, making('same')));
      bug('A-2', about, () => check('a', anything, making('same')));
      bug('A-3', about, () => check('a', anything, making('pods', (cluster) =>
        cluster.change.create(defineKind('v1', 'Pod'), { metadata: { namespace: 'pods', name: 'p' }, spec: {} }))));
      bug('A-4', about, () => check('a', loud, watched('cordons', async ({ cluster }) => {
        for (const name of ['a', 'b']) await cluster.change.set(nodes, { name }, ['spec', 'unschedulable'], true);
      })));`);
    expect(exitCode, all).to.equal(0);
    const restarts = (id: string) =>
      check(id)
        .notes.filter((note) => note.includes('started again'))
        .join();
    expect(restarts('A-1') + restarts('A-2')).to.include('It needs namespaces same.');
    expect(restarts('A-3')).to.include('It needs a cluster where no other check disrupts nodes.');
    expect([restarts('A-4').includes('the cluster.'), besideOf(check('A-4'))]).to.deep.equal([true, '']);
  });

  it('fit --max-time: one is not started, one is stopped and cleaned up, and both are named', async () => {
    const { exitCode, statuses, check, verdict } = await run(
      `
      const costly = { meet: async ({ costs }) => costs({ reboots: 2 }) };
      bug('A-1', about, () => check('quick', anything, watched('a')));
      bug('A-2', about, () => check('long', { needs: { costly }, disrupts: 'reboots', beside: 'anything' }, watched('b')));
      bug('A-3', about, () => check('hangs', anything, async ({ cluster }) => {
        await cluster.change.create(defineKind('v1', 'Namespace'), { metadata: { name: 'pad' } });
        await new Promise(() => {});
      }));`,
      ['--max-time', '30s'],
      { REVERIFY_ESTIMATES_CHECK: '4s', REVERIFY_DEADLINES_CHECK: '5m' },
    );
    expect([exitCode, statuses]).to.deep.equal([3, { 'A-1': 'passed', 'A-2': 'broken', 'A-3': 'broken' }]);
    expect(check('A-2').reason).to.match(/^Not run: it is expected to take 12m 4s/);
    expect(check('A-3').reason).to.equal('Stopped, to be cleaned up within --max-time 30s.');
    expect(verdict.reasons).to.include('The time (--max-time) did not suffice for A-2, A-3.');
    expect([verdict.restored, mock.all.some(({ kind }) => kind === 'Namespace')]).to.deep.equal([true, false]);
  });

  for (const blocks of [false, true]) {
    it(`hear of an operator that goes down meanwhile, which ${blocks ? 'blocks if asked to' : 'is a warning'}`, async () => {
      mock.intercept = ({ url }) => {
        if (url.endsWith('/rockets/r'))
          for (const name of ['ingress', 'sick']) mock.apply('MODIFIED', operator(name, false));
        return undefined;
      };
      const {
        exitCode,
        verdict,
        check,
        run: result,
      } = await run(
        `
        bug('A-1', about, () => check('before', {}, watched('a')));
        bug('A-2', about, () => check('during', {}, watched('b', async ({ cluster }) => {
          await cluster.get(rockets, { name: 'r' });
          await cluster.view(defineKind('config.openshift.io/v1', 'ClusterOperator'));
        })));`,
        [],
        { REVERIFY_CLUSTER_CHANGES_BLOCK: String(blocks) },
      );
      const told = /ClusterOperator ingress was not available \S+ into the run, and stayed so, .*: no routers/;
      expect(exitCode).to.equal(blocks ? 3 : 0);
      expect((blocks ? verdict.reasons : verdict.warnings).join('\n')).to.match(told);
      expect(['A-1', 'A-2'].map((id) => told.test(check(id).notes.join()))).to.deep.equal([false, true]);
      expect(result.clusterChanges.map(({ subject }) => subject)).to.deep.equal(['ClusterOperator ingress']);
    });
  }
});
