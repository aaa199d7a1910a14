import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { expect } from 'chai';
import type { Cluster } from '../../../core/cluster/cluster.ts';
import { settle as waitOut } from '../../../core/cluster/change/settle.ts';
import { answerTo } from '../../../helpers/machine-config/kubelet-config.ts';
import { waitForRollout } from '../../../helpers/machine-config/rollout.ts';
import { nodeBackInItsPool, poolRolledBack } from '../../../helpers/machine-config/settling.ts';
import { useUpstream } from '../../support/cli.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope } from '../../support/scope.ts';

describe('the rollout wait, on recordings of the real controllers', () => {
  const upstream = useUpstream();
  const recording = (name: string) =>
    readFileSync(join(upstream, 'traces', name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const is = (kind: string, name?: string) => (event) =>
    event.object.kind === kind && (!name || event.object.metadata.name === name);
  const updated = ({ object }) =>
    object.status.conditions.some(({ type, status }) => type === 'Updated' && status === 'True');

  /** Begins the wait after event `from`, feeds it the rest one by one, and returns the index of the event that ended it. */
  async function replay(events, from: number, wait: (cluster: Cluster) => Promise<unknown>) {
    const mock = await MockApi.start();
    events.slice(0, from + 1).forEach(({ type, object }) => mock.apply(type, object));
    try {
      return await inScope({}, async (scope) => {
        const cluster = clusterAt(mock.url, scope);
        const views = [];
        const open = cluster.view.bind(cluster);
        cluster.view = (async (kind, query) => views[views.push(await open(kind, query)) - 1]) as any;
        let ended = false;
        const waiting = wait(cluster).finally(() => (ended = true));
        waiting.catch(() => undefined);
        const caughtUp = async (condition: () => boolean) => {
          while (!ended && !condition()) await turn();
          await turn();
        };

        await caughtUp(() => views.length === 2);
        for (let index = from; index < events.length; index++) {
          const { type, object } = events[index];
          const { resourceVersion } = index > from ? mock.apply(type, object).metadata : { resourceVersion: undefined };
          const view = views.find(({ kind }) => kind.kind === object.kind);
          if (view && resourceVersion)
            await caughtUp(
              () =>
                view.get(object.metadata.name)?.metadata.resourceVersion ===
                (type === 'DELETED' ? undefined : resourceVersion),
            );
          if (ended) return waiting.then(() => index);
        }
        return undefined;
      });
    } finally {
      await mock.stop();
    }
  }

  const wholePool = [
    'mco-4.3-buggy-kubeletconfig.jsonl',
    'mco-4.3-kubeletconfig.jsonl',
    'mco-4.22-kubeletconfig.jsonl',
  ];
  const canary = ['mco-4.3-canary.jsonl', 'mco-4.22-canary.jsonl'];

  it('has a case for every recording', () => {
    expect(readdirSync(join(upstream, 'traces')).filter((name) => /^mco-.*\.jsonl$/.test(name))).to.have.members([
      ...wholePool,
      ...canary,
    ]);
  });

  for (const name of wholePool) {
    it(`ends with the rollout and with the rollback of ${name}, not on the stale Updated=True`, async () => {
      const events = recording(name);
      const first = events.find(is('MachineConfigPool')).object;
      const accepted = events.findIndex((event) => is('KubeletConfig')(event) && answerTo(event.object)?.accepted);
      const deleted = events.findIndex((event) => is('KubeletConfig')(event) && event.type === 'DELETED');
      const { machineConfig } = answerTo(events[accepted].object) as any;
      const statusMoves = (from: number, home: boolean) =>
        events.findIndex(
          (event, index) =>
            index > from &&
            is('MachineConfigPool')(event) &&
            (event.object.status.configuration.name === first.status.configuration.name) === home,
        );

      expect(events.slice(accepted).find(is('MachineConfigPool'))).to.satisfy(updated);
      const rollOut = (cluster) =>
        waitForRollout(cluster, {
          pool: 'master',
          to: 'roll out',
          isTarget: (sources) => sources.includes(machineConfig),
        });
      expect(await replay(events, accepted, rollOut)).to.equal(statusMoves(accepted, false));
      const rollBack = (cluster) =>
        waitOut(
          cluster,
          poolRolledBack({
            pool: 'master',
            sourcesBefore: first.spec.configuration.source.map((source) => source.name),
          }),
          true,
        );
      expect(await replay(events, deleted, rollBack)).to.equal(statusMoves(deleted, true));
    });
  }

  for (const name of canary) {
    it(`ends when the canary has joined and when it is back in ${name}`, async () => {
      const events = recording(name);
      const labelled = (event) => 'node-role.kubernetes.io/zz-canary' in event.object.metadata.labels;
      const after = (from: number, test) => events.findIndex((event, index) => index > from && test(event));
      const joins = after(0, (event) => is('Node', 'worker-1')(event) && labelled(event));
      const leaves = after(joins, (event) => is('Node', 'worker-1')(event) && !labelled(event));
      const counts = (pool: string, ready: number) => (event) =>
        is('MachineConfigPool', pool)(event) && event.object.status.readyMachineCount === ready && updated(event);

      const join = (cluster) => waitForRollout(cluster, { pool: 'zz-canary', to: 'roll out', joining: ['worker-1'] });
      expect(await replay(events, joins, join)).to.equal(after(joins, counts('zz-canary', 1)));
      const leave = (cluster) => waitOut(cluster, nodeBackInItsPool({ node: 'worker-1' }), true);
      expect(await replay(events, leaves, leave)).to.equal(after(leaves, counts('worker', 3)));
    });
  }
});
