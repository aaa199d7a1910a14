import { expect } from 'chai';
import { settle as waitOut } from '../../../core/cluster/change/settle.ts';
import { nodeToMaintain } from '../../../helpers/maintenance/index.ts';
import { nodeOutOfMaintenance } from '../../../helpers/maintenance/settling.ts';
import type { Cluster } from '../../../core/cluster/cluster.ts';
import { statusOf } from '../../../core/scenario/outcomes.ts';
import { eventually } from '../../support/lab.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope, rejection } from '../../support/scope.ts';

const medik8s = 'nodemaintenance.medik8s.io/v1beta1';
const ready = (status = 'True') => ({ conditions: [{ type: 'Ready', status }] });
const node = (name: string, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels: { 'node-role.kubernetes.io/worker': '' } },
  spec,
  status: ready(),
});
const pod = (name: string, nodeName: string, metadata = {}, status: object = ready()) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    name,
    namespace: 'shop',
    uid: name,
    ownerReferences: [{ kind: 'ReplicaSet', controller: true }],
    ...metadata,
  },
  spec: { nodeName },
  status,
});
const operatorLabels = { labels: { 'node-maintenance-operator': '', name: 'node-maintenance-operator' } };
const operator = (status?: object) => pod('operator', 'a', operatorLabels, status);
const maintenance = (apiVersion: string, nodeName = 'a') => ({
  apiVersion,
  kind: 'NodeMaintenance',
  metadata: { name: 'theirs' },
  spec: { nodeName },
});

describe('node maintenance, on a mock server', () => {
  let mock: MockApi;
  let cluster: Cluster | undefined;
  afterEach(async () => {
    // A held ledger would go on beating against the stopped server.
    await cluster?.ledger.release();
    cluster = undefined;
    await mock.stop();
  });

  /** The mock serves a kind once it has seen an object of it. */
  async function start(objects: object[], apiVersions = [medik8s]) {
    mock = await MockApi.start(objects);
    const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'none' } };
    for (const object of [budget, ...apiVersions.map((apiVersion) => maintenance(apiVersion))])
      mock.apply('DELETED', object);
  }
  const meet = (scope, demands = {}) =>
    nodeToMaintain(demands).meet({
      cluster: (cluster = clusterAt(mock.url, scope)),
      settings: scope.settings,
      costs() {},
    });
  const outcomeOf = async (work: Promise<unknown>) => {
    const error = await rejection(work);
    return `${statusOf(error)}: ${error.message}`;
  };

  describe('the need', () => {
    const met = (demands = {}) => inScope({}, (scope) => meet(scope, demands));

    for (const [apiVersions, key] of [
      [['kubevirt.io/v1alpha1'], 'kubevirt.io/drain'],
      [['nodemaintenance.kubevirt.io/v1beta1'], 'kubevirt.io/drain'],
      [['nodemaintenance.kubevirt.io/v1beta1', medik8s], 'medik8s.io/drain'],
    ] as [string[], string][]) {
      it(`finds the operator, and avoids its node, under ${apiVersions.join(' and ')}`, async () => {
        await start([node('a'), node('b'), operator()], apiVersions);
        const { name, drainTaint } = await met();
        expect([name, drainTaint.key]).to.deep.equal(['b', key]);
        expect(mock.requests.filter((line) => !/^GET|dryRun=All|selfsubjectaccessreviews/.test(line))).to.deep.equal(
          [],
        );
      });
    }

    it('skips where no group is served', async () => {
      await start([node('a')], []);
      expect(await outcomeOf(met())).to.match(/^skipped: .*not installed/);
    });

    it('is broken while another maintenance exists', async () => {
      await start([node('a'), node('b')]);
      mock.apply('ADDED', maintenance(medik8s));
      expect(await outcomeOf(met())).to.match(/^broken: Another maintenance .* theirs on a/);
    });

    it('is broken while the operator is down', async () => {
      await start([node('a'), node('b'), operator(ready('False'))]);
      expect(await outcomeOf(met())).to.match(/^broken: .*shop\/operator is not Ready/);
    });

    it('skips where a webhook refuses the NodeMaintenance', async () => {
      await start([node('a'), node('b'), operator()]);
      const denial = JSON.stringify({ message: 'admission webhook "sre" denied the request' });
      mock.intercept = ({ url }, response) =>
        url.includes('nodemaintenances?dryRun') && !!response.writeHead(403).end(denial);
      expect(await outcomeOf(met())).to.match(/^skipped: .*create a NodeMaintenance: .*"sre" denied/);
    });

    it('is broken while the workers are rolling', async () => {
      const spec = { nodeSelector: { matchLabels: node('a').metadata.labels }, configuration: { name: 'next' } };
      const pool = {
        apiVersion: 'machineconfiguration.openshift.io/v1',
        kind: 'MachineConfigPool',
        metadata: { name: 'worker' },
        spec,
      };
      await start([node('a'), node('b'), operator(), pool]);
      expect(await outcomeOf(met())).to.match(/^broken: Pool worker is in the middle of a rollout/);
    });

    it('drains an old catalog pod, which OLM replaces', async () => {
      await start([
        node('a'),
        node('b'),
        operator(),
        pod('catalog', 'b', { ownerReferences: [{ kind: 'CatalogSource' }] }),
      ]);
      expect((await met()).name).to.equal('b');
    });

    it("spares others' bare pods, and their taints where the bug would wipe them", async () => {
      const tainted = node('c', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
      await start([node('a'), node('b'), tainted, operator(), pod('lone', 'b', { ownerReferences: [] })]);
      expect((await met()).name).to.equal('c');
      expect((await outcomeOf(met({ forTainting: true }))).split('\n')).to.deep.equal([
        'broken: No worker can be disturbed now.',
        '  a: hosts the Node Maintenance Operator',
        '  b: has pod shop/lone, which no controller would replace',
        '  c: has the taint gpu:NoSchedule',
      ]);
    });
  });

  describe('the measurement', () => {
    const cast = { early: 'early', holder: 'holder' };
    const refreshed = async (running) => {
      const { pendingPods, when } = await running.progressInTime(cast);
      expect(pendingPods, `pendingPods ${when}`).to.deep.equal([cast.holder]);
    };
    const own = () => mock.all.find(({ kind }) => kind === 'NodeMaintenance');
    const report = (pendingPods: string[], more = {}) =>
      mock.apply('MODIFIED', { ...own(), status: { phase: 'Running', evictionPods: 2, pendingPods, ...more } });
    beforeEach(() => start([node('a'), node('b'), operator(), pod('early', 'b'), pod('holder', 'b')]));

    /** Plays the operator up to its first status. The early pod has left by then. */
    function draining<T>(settings: object, work: (running: any, findings: any) => Promise<T>) {
      return inScope(settings, async (scope) => {
        const starting = (await meet(scope)).startMaintenance();
        await eventually(() => expect(own()).to.be.an('object'));
        // The looks above are recorded too.
        scope.findings.comparisons.length = 0;
        mock.apply('DELETED', pod('early', 'b'));
        report(['early', 'holder']);
        return work(await starting, scope.findings);
      });
    }
    const within = (maintenanceRefresh: string) => ({ deadlines: { maintenanceRefresh } });
    const silenceWatches = () => {
      mock.intercept = (request, response) =>
        request.url.includes('watch=') && !response.writeHead(200).flushHeaders()!;
    };

    it('passes although every watch is silent', async () => {
      silenceWatches();
      await draining(within('9s'), async (running, { comparisons }) => {
        report(['holder']);
        await refreshed(running);
        expect(comparisons).to.have.length(1);
        expect(comparisons[0].subject).to.include('(the limit is 9s)');
      });
    });

    it('fails although every watch is silent, with the table, the chart and the gap', async () => {
      silenceWatches();
      await draining(within('3s'), async (running, { attachments, charts, notes, comparisons }) => {
        expect(await outcomeOf(refreshed(running))).to.match(
          /^failed: .*pendingPods at the limit of 3s[^]*shows as 0%/,
        );
        expect(comparisons[0]).to.include({ expected: '["holder"]', holds: false });
        expect(attachments[0].excerpt).to.include('(early left)');
        expect(charts[0].marks[0].label).to.equal('Threshold, 3s');
        expect(notes[0]).to.match(/^The longest gap/);
      });
    });

    it('is broken, not failed, after an outage', async () => {
      await draining(within('2s'), async (running) => {
        let refusals = 3;
        mock.intercept = (request, response) =>
          request.url.includes('nodemaintenances?limit') && refusals-- > 0 && !!response.writeHead(503).end();
        expect(await outcomeOf(refreshed(running))).to.match(/^broken: [^]*The API was away/);
      });
    });

    it('is broken, not failed, after the operator restarted', async () => {
      await draining(within('2s'), async (running) => {
        mock.apply('MODIFIED', operator({ ...ready(), containerStatuses: [{ restartCount: 1 }] }));
        expect(await outcomeOf(refreshed(running))).to.match(/^broken: [^]*The operator restarted/);
      });
    });

    it('gives the stale list as a fact', async () => {
      await draining(within('600ms'), async (running) => {
        const { pendingPods, afterMs, when } = await running.progressInTime(cast);
        expect([pendingPods, afterMs]).to.deep.equal([['early', 'holder'], undefined]);
        expect(when).to.match(/^at the limit of .*shows as 0%/);
      });
    });

    it('is broken, although the refresh came, after this process stood still', async () => {
      await draining(within('9s'), async (running) => {
        report(['holder']);
        const measuring = outcomeOf(running.progressInTime(cast));
        // What SIGSTOP does to the event loop.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2400);
        expect(await measuring).to.match(/^broken: reverify was suspended/);
      });
    });

    it('does not blame the operator for a pod that arrived during the drain', async () => {
      await draining({ deadlines: { maintenanceDrain: '300ms' } }, async (running) => {
        mock.apply('ADDED', pod('newcomer', 'b'));
        mock.apply('DELETED', pod('holder', 'b'));
        expect(await outcomeOf(running.succeeded())).to.match(/^broken: [^]*newcomer not gone/);
      });
    });

    it('is broken at once when the held pod leaves', async () => {
      await draining({}, async (running) => {
        mock.apply('DELETED', pod('holder', 'b'));
        expect(await outcomeOf(refreshed(running))).to.match(/^broken: .*holder left although it was held/);
      });
    });

    it('reports a later gap beyond the threshold without failing', async () => {
      await draining({ ...within('1s'), maintenance: { observeFor: '2s' } }, async (running, { steps }) => {
        setTimeout(() => report(['holder']), 1200);
        await running.observeLaterRefreshes();
        expect(steps[0]).to.include({ name: 'Observe later refreshes', status: 'passed' });
        expect(steps[0].notes[0]).to.match(/^Later gaps: .*1 of 1 exceeded 1s, which is not judged/);
        expect(steps[0].notes[1]).to.include('silence does not mean staleness');
      });
    });

    it('blames the cluster for a pod that stays, and the operator for silence about an empty node', async () => {
      await draining({ deadlines: { maintenanceDrain: '300ms' } }, async (running) => {
        expect(await outcomeOf(running.succeeded())).to.match(/^broken: .*did not drain b[^]*holder not gone/);
        mock.apply('DELETED', pod('holder', 'b'));
        expect(await outcomeOf(running.succeeded())).to.match(/^failed: .*did not report Succeeded/);
      });
    });

    it('is broken when no operator answers', async () => {
      mock.apply('DELETED', operator());
      const starting = inScope({ deadlines: { controller: '300ms' } }, async (scope) =>
        (await meet(scope)).startMaintenance(),
      );
      expect(await outcomeOf(starting)).to.match(/^broken: [^]*Is only its CRD installed/);
    });
  });

  describe('the wait after the undo', () => {
    const drained = { unschedulable: true, taints: [{ key: 'medik8s.io/drain', effect: 'NoSchedule' }] };
    const settle = () =>
      inScope({ deadlines: { controller: '300ms' } }, async (scope, lines) => {
        await waitOut(clusterAt(mock.url, scope), nodeOutOfMaintenance({ node: 'a', apiVersion: medik8s }), true);
        return lines;
      });

    it('holds at once if the maintenance never began, or the node or the operator has gone', async () => {
      await start([node('a')], []);
      expect(await settle()).to.deep.equal([]);
      mock.apply('DELETED', node('a'));
      expect(await settle()).to.deep.equal([]);
    });

    it('does not hold while the drain taint stays, unless someone else now maintains the node', async () => {
      await start([node('a', drained)]);
      expect(await outcomeOf(settle())).to.include('still has the taint medik8s.io/drain');
      mock.apply('ADDED', maintenance(medik8s));
      expect(await settle()).to.deep.equal([]);
    });

    it('does not settle while the node is cordoned, and leaves the cordon', async () => {
      await start([node('a', { unschedulable: true, taints: [{ key: 'node.kubernetes.io/unschedulable' }] })]);
      expect((await rejection(settle())).message).to.match(/^Node a is cordoned.*oc adm uncordon a$/);
    });
  });
});
