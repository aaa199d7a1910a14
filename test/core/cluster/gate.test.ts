import { expect } from 'chai';
import { defineKind, denialOf, done, fieldPremise, now, pending, waitFor } from '../../../core/index.ts';
import { effectsOn } from '../../../core/cluster/change/effects.ts';
import { addDomain, defineDomain } from '../../../core/cluster/domains.ts';
import { defineSettle } from '../../../core/cluster/change/settle.ts';
import { describeLeftovers } from '../../../core/cluster/change/leftovers.ts';
import { undo } from '../../../core/cluster/change/undo.ts';
import type { Cluster } from '../../../core/cluster/cluster.ts';
import { configMaps, namespaces } from '../../../core/cluster/kinds.ts';
import { redact } from '../../../core/scenario/redact.ts';
import type { Scope } from '../../../core/scenario/scope.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { reverify } from '../../support/cli.ts';
import { writeKubeconfig } from '../../support/front.ts';
import { MockApi } from '../../support/mock-api.ts';
import { ownSpec } from '../../support/running.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

// A domain of the test's own, which no core file knows of.
const rockets = defineKind<any>('example.com/v1', 'Rocket');
const landings: string[] = [];
const landed = defineSettle('rocket-landed', {}, async () => void landings.push('landed'), { afterWrite: true });
addDomain(
  defineDomain({
    name: 'rockets',
    effects: [
      effectsOn(rockets, ({ before, after }) =>
        after?.spec?.launch && !before?.spec?.launch
          ? { disturbs: 'launches a rocket', settles: [landed({})] }
          : undefined,
      ),
      effectsOn(rockets, ({ after }) => (after ? undefined : { replaced: true, settles: [landed({})] })),
    ],
  }),
);

const r = { name: 'r' };
const stages = [
  { name: 'first', fuel: 1 },
  { name: 'second', fuel: 2 },
];
const rocket = { apiVersion: 'example.com/v1', kind: 'Rocket', metadata: r, spec: { stages } };

describe('the core, for any kind', () => {
  let mock: MockApi;
  beforeEach(async () => void (mock = await MockApi.start([rocket])));
  afterEach(() => mock.stop());
  const on = <T>(work: (cluster: Cluster, scope: Scope) => Promise<T>, settings = {}) =>
    inScope(settings, (scope) => work(clusterAt(mock.url, scope), scope));
  const stored = (name = 'r') => mock.all.find(({ metadata }) => metadata.name === name);
  const writes = () => mock.requests.filter((request) => !/^GET|dryRun/.test(request));
  const launch = (cluster: Cluster) => cluster.change.set(rockets, r, ['spec', 'launch'], true);
  const endOf = (work: Promise<unknown>) => rejection(work).then((error) => `${statusOf(error)}: ${error.message}`);

  describe('at the gate', () => {
    it('sends no disturbing write without leave, even if the spec catches the refusal', async () => {
      const stubborn = (cluster: Cluster) => launch(cluster).catch(() => cluster.list(rockets));
      expect(await endOf(on(stubborn, { allowDisruption: false }))).to.equal(
        'skipped: This check launches a rocket. Allow that with --allow-disruption.',
      );
      const harmless = (cluster: Cluster, scope: Scope) => ((scope.writer.harmless = true), launch(cluster));
      expect(await endOf(on(harmless))).to.match(/^broken: .*says disrupts: false/);
      expect(writes()).to.deep.equal([]);
    });

    it("waits as the domain says, and undoes one check's steps alone", () =>
      on(async (cluster, scope) => {
        await launch(cluster);
        scope.writer = { check: 'later' };
        await cluster.change.label(rockets, r, 'a', 'b');
        await undo(cluster, 'later');
        expect([stored().metadata.labels?.a, stored().spec.launch, landings]).to.deep.equal([undefined, true, []]);
        await undo(cluster, 'a test');
        expect([stored().spec.launch, landings]).to.deep.equal([undefined, ['landed']]);
      }));

    it('waits for the replacement of an object that was not its own, while that is still leaving', () =>
      on(async (cluster) => {
        const leaving = { ...rocket, metadata: { name: 'spare', deletionTimestamp: 'now' } };
        mock.apply('ADDED', leaving);
        landings.length = 0;
        await cluster.change.delete(rockets, leaving.metadata);
        await undo(cluster);
        expect(landings).to.deep.equal(['landed']);
      }));

    it('follows paths through lists, and keeps what others did to them meanwhile', () =>
      on(async (cluster) => {
        await cluster.change.set(rockets, r, ['spec', 'stages', { name: 'second' }, 'fuel'], 20);
        await cluster.change.add(rockets, r, ['spec', 'stages', 0, 'fins'], 'left');
        const ours = [
          { name: 'first', fuel: 1, fins: ['left'] },
          { name: 'second', fuel: 20 },
        ];
        expect(stored().spec.stages).to.deep.equal(ours);
        mock.apply('MODIFIED', { ...stored(), spec: { stages: [{ name: 'theirs' }, ...ours] } });
        expect(await undo(cluster)).to.deep.equal({ errors: [], conflicts: [] });
        expect(stored().spec.stages).to.deep.equal([{ name: 'theirs' }, ...stages]);
      }));

    it('refuses a path through an item that is not there', async () => {
      const end = await endOf(on((cluster) => cluster.change.set(rockets, r, ['spec', 'stages', 5, 'fuel'], 1)));
      expect(end).to.include('has no spec.stages[5]');
    });

    it('needs no consent in a namespace that the check has made, and does in any other', async () => {
      const work = on(
        async (cluster) => {
          const secrets = defineKind('v1', 'Secret');
          mock.apply('ADDED', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'theirs' } });
          mock.apply('ADDED', {
            apiVersion: 'v1',
            kind: 'ConfigMap',
            metadata: { namespace: 'ours', name: 'unlabelled' },
          });
          for (const name of ['ours', 'theirs'])
            await cluster.change.create(namespaces, { metadata: { name } }).catch(() => 0);
          await cluster.change.create(secrets, { metadata: { namespace: 'ours', name: 's' } });
          await cluster.change.set(secrets, { namespace: 'ours', name: 's' }, ['stringData', 'key'], 'hunter22');
          expect(redact('it is hunter22')).to.equal('it is [redacted]');
          await cluster.change.delete(configMaps, { namespace: 'ours', name: 'unlabelled' });
          expect([stored('unlabelled'), JSON.stringify(stored('reverify-ledger')).includes('hunter22')]).to.eql([
            undefined,
            false,
          ]);
          await cluster.change.create(secrets, { metadata: { namespace: 'theirs', name: 's' } });
        },
        { allowDisruption: false },
      );
      expect(await endOf(work)).to.match(/^skipped: This check creates Secret theirs\/s, in someone else's namespace/);
    });

    it('tells a denial from a missing permission', () =>
      on(async (cluster) => {
        const answering = (message: string) => {
          mock.intercept = ({ method }, response) =>
            method === 'PATCH' && !!response.writeHead(403).end(JSON.stringify({ message }));
          return denialOf(cluster.change.label(rockets, r, 'a', 'b'));
        };
        expect((await answering('admission webhook "w" denied the request: no')).message).to.include(
          'denied the request: no',
        );
        expect(await endOf(answering('User "u" cannot patch resource "rockets"'))).to.match(/^broken/);
      }));

    it("never advises a command that could hit another run's lock", () =>
      on(async (cluster) => {
        await cluster.change.label(rockets, r, 'a', 'b');
        expect(describeLeftovers(cluster)).to.include('oc delete configmaps -l reverify.io/ledger-of=abcdef12 ');
        const theirs = JSON.stringify({ formatVersion: 1, runId: '12345678', steps: [] });
        mock.apply('MODIFIED', { ...stored('reverify-ledger'), data: { 'ledger.json': theirs } });
        expect((await undo(cluster)).errors[0]).to.include("removed, and another run's is there now");
        expect(describeLeftovers(cluster)).to.include('oc label rockets').and.not.include('configmaps');
      }));
  });

  describe('in a wait', () => {
    const terms = { who: 'it', to: 'fly', deadline: '1h', blame: 'product' } as const;

    it('ends at once when the subject is deleted, with its last words', () =>
      on(async (cluster) => {
        mock.apply('MODIFIED', { ...stored(), status: { lastError: 'no fuel' } });
        const until = (seen) => (seen && mock.apply('DELETED', seen), pending('on the ground'));
        expect(await endOf(cluster.waitForObject(rockets, r, { ...terms, until }))).to.match(
          /^broken: Rocket r was deleted by someone else.*\n {2}Rocket r says in lastError: no fuel$/,
        );
      }));

    it('takes a plain duration, and quotes bad conditions at its end', () =>
      on(async (cluster) => {
        const conditions = [
          ['Degraded', 'True', 'leaking'],
          ['Ready', 'True', 'fine'],
        ].map(([type, status, message]) => ({ type, status, message }));
        mock.apply('MODIFIED', { ...stored(), status: { conditions } });
        const end = await endOf(
          cluster.waitForObject(rockets, r, { ...terms, deadline: '50ms', until: () => pending('no') }),
        );
        expect(end).to.match(/^failed: It did not fly within 50ms\.\n.*\n {2}Rocket r says in Degraded=True: leaking$/);
      }));

    it('does not pass a measurement during which this process stood still', () =>
      on(async () => {
        const timedFromMs = now();
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2300);
        expect(await endOf(waitFor({ ...terms, timedFromMs, over: [], until: () => done() }))).to.match(
          /^broken: .*suspended/,
        );
      }));
  });

  it("reads an operator's log since the check began, and of that only what is about us", () =>
    on(async (cluster, scope) => {
      mock.apply('ADDED', {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { namespace: 'n', name: 'p', labels: { op: '' } },
      });
      mock.intercept = ({ url }, response) => url.includes('/log?') && !!response.end('ours 1\ntheirs\nours 2');
      Object.assign(scope, { startMs: now() - 600_000 });
      expect(await cluster.logOf({ labels: 'op', container: 'c', about: 'ours' })).to.equal('ours 1\nours 2');
      expect(mock.requests.at(-1)).to.match(/pods\/p\/log\?sinceSeconds=6[0-5]\d&container=c$/);
      expect(await endOf(cluster.logOf({ labels: 'other' }))).to.match(/^broken: No pod has the labels other/);
    }));

  it('names the field manager who took a premise away, and an operator that went down', () =>
    on(async (cluster, { premises }) => {
      const conditions = [{ type: 'Ready', status: 'True' }];
      const pod = mock.apply('ADDED', {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'p', labels: { op: '' } },
        status: { conditions },
      });
      cluster.reliesOn({ labels: 'op' });
      fieldPremise(cluster, rockets, r, ['spec', 'stages', 0], { fuel: 1 });
      const lapses = () => Promise.all([...premises.values()].map((look) => look()));
      expect(await lapses()).to.deep.equal([undefined, undefined]);

      const managedFields = [
        { manager: 'argocd', fieldsV1: { 'f:spec': { 'f:stages': {} } } },
        { manager: 'bystander', fieldsV1: { 'f:spec': { 'f:other': {} } } },
      ];
      mock.apply('MODIFIED', { ...rocket, metadata: { ...r, managedFields }, spec: { stages: [{ fuel: 0 }] } });
      mock.apply('DELETED', pod);
      expect(await lapses()).to.deep.equal([
        'Its pod p has gone, and there is no other.',
        'Someone else (field manager argocd) changed it from {"fuel":1} to {"fuel":0}.',
      ]);
    }));

  describe('in the commands', () => {
    let env: object;
    beforeEach(() => {
      mock.answers['/version'] = { gitVersion: 'v1.34.3' };
      env = { KUBECONFIG: writeKubeconfig({ cluster: { server: mock.url }, user: {} }) };
    });

    it('finds what a run without a ledger has left, removes it, and names what it cannot', async () => {
      mock.answers['/apis'] = { groups: [{ versions: [{ groupVersion: 'example.com/v1' }] }] };
      mock.answers['/apis/example.com/v1'] = {
        resources: [{ name: 'rockets', kind: 'Rocket', verbs: ['list', 'delete'] }],
      };
      for (const [name, run] of [
        ['stray', '0a1b2c3d'],
        ['odd', 'No-Run'],
      ])
        mock.apply('ADDED', { ...rocket, metadata: { name, labels: { 'reverify.io/run': run } } });
      const plan = await reverify(['plan', '--bug', 'NMO-34'], { env });
      expect(plan.stdout).to.match(/Warning: A run without a ledger .* Rocket stray, Rocket odd\. `reverify restore`/);
      const { exitCode, all } = await reverify(['restore'], { env });
      expect([exitCode, mock.all.map(({ metadata }) => metadata.name)], all).to.deep.equal([3, ['r', 'odd']]);
      expect(all).to.match(/Rocket odd\.\n.*"No-Run" is not the id of a run/);
    });

    it('plans "unknown" for what nothing counts, and skips a check whose needs cost a reboot', async () => {
      const spec = ownSpec(`
        import { bug, check } from 'reverify';
        const costly = { meet: async ({ costs }) => costs({ reboots: 2 }) };
        bug('OWN-1', { title: 'Ours', component: 'Test' }, () => {
          check('silent', {}, async () => {});
          check('costly', { needs: { costly } }, async () => {});
          check('harmless', { disrupts: false }, async () => {});
          check('counted', { needs: { costly }, disrupts: 'reboots' }, async () => {});
        });`);
      const plan = async (...flags: string[]) => {
        const { checks, reboots, counted } = JSON.parse(
          (await reverify(['plan', '--json', ...spec, ...flags], { env })).stdout,
        );
        return [...checks.map(({ action, cost }) => `${action} ${cost.reboots}`), reboots, counted.reboots];
      };
      expect(await Promise.all([plan(), plan('--allow-disruption')])).to.deep.equal([
        ['run 0', 'skip 2', 'run 0', 'skip 2', 0, 0],
        ['run unknown', 'run unknown', 'run 0', 'run 2', 'unknown', 2],
      ]);
    });
  });
});
