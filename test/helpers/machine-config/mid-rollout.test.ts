import { expect } from 'chai';
import { undo } from '../../../core/cluster/change/undo.ts';
import { nodes } from '../../../core/cluster/kinds.ts';
import { messageOf, statusOf } from '../../../core/scenario/outcomes.ts';
import { RollingPool } from '../../../helpers/machine-config/rolling-pool.ts';
import { group, machineConfig, node, onMock, pool, usual } from '../../support/pools.ts';

const working = { [`${group}/state`]: 'Working' };
const down = (given: any) => ({
  ...given,
  status: { conditions: [{ type: 'Ready', status: 'Unknown', message: 'Kubelet stopped posting node status.' }] },
});

describe('a node that stays away after our config', () => {
  const writing = (name: string, text: string) =>
    machineConfig(name, 'none', {
      config: { storage: { files: [{ path: '/etc/a', contents: { source: `data:,${text}` } }] } },
    });

  /** The status, the reason, and the premises that have lapsed. */
  function outcome({ verifiesReturn = true, notes = {}, sources = [] as string[], meanwhile = [] as object[] }) {
    const canary = node('w1', ['worker', 'own'], { desired: 'rendered-own', more: { ...working, ...notes } });
    const objects = [...usual, down(canary), writing('rendered-worker', 'old'), writing('rendered-own', 'new')];
    return onMock(
      objects,
      async (cluster, mock, scope) => {
        const name = `99-${cluster.runId}`;
        const source = [name, ...sources].map((one) => ({ name: one }));
        mock.apply('ADDED', pool('own', { configuration: { name: 'rendered-own', source } }, 0));
        const own = new RollingPool(cluster, 'own', { isNew: false, verifiesReturn }, [node('w1', ['worker'])]);
        const error = await own.rolledOut({ name, machineConfig: name }).catch((thrown) => thrown);
        meanwhile.forEach((object) => mock.apply('MODIFIED', object));
        const lapses = await Promise.all([...scope.premises.values()].map((look) => look()));
        return { status: statusOf(error), reason: messageOf(error), lapses: lapses.filter(Boolean).join() };
      },
      { nodeUpdate: '50ms' },
    );
  }

  it('fails a check that verifies its return, with the cause and the way back', async () => {
    const { status, reason, lapses } = await outcome({});
    expect([status, lapses], reason).to.deep.equal(['failed', '']);
    expect(reason).to.match(/w1 was drained.*Kubelet stopped posting[^]*changes \/etc\/a[^]*SSH.*reverify restore/);
  });

  it('breaks any other check', async () => {
    expect(await outcome({ verifiesReturn: false })).to.include({ status: 'broken' });
  });

  it('is not our doing if it went down before its drain ended', async () => {
    expect(await outcome({ notes: { [`${group}/desiredDrain`]: 'drain-rendered-own' } })).to.include({
      status: 'broken',
    });
  });

  for (const [what, given, lapse] of [
    ["someone else's config on our pool", { sources: ['50-theirs'] }, 'also rendered from 50-theirs'],
    [
      'a change to the workers',
      { meanwhile: [pool('worker', { configuration: { name: 'next' } })] },
      'moved on to next',
    ],
    ['another node that went down', { meanwhile: [down(node('m1', ['master']))] }, 'with no update: m1'],
  ] as [string, object, string][]) {
    it(`says nothing beside ${what}`, async () => expect((await outcome(given)).lapses).to.include(lapse));
  }
});

describe('cleanup after an uncordon', () => {
  const isCordonedAfter = (more: object) =>
    onMock(
      [...usual, { ...node('w1', ['worker'], { more }), spec: { unschedulable: true } }],
      async (cluster, mock) => {
        await cluster.change.set(nodes, { name: 'w1' }, ['spec', 'unschedulable'], null);
        const { uid } = (await cluster.get(nodes, { name: 'w1' })).metadata;
        const updated = node('w1', ['worker']);
        mock.apply('MODIFIED', { ...updated, metadata: { ...updated.metadata, uid } });
        expect((await undo(cluster)).errors).to.deep.equal([]);
        return !!(await cluster.get(nodes, { name: 'w1' })).spec?.unschedulable;
      },
    );

  it("puts an administrator's cordon back", async () => expect(await isCordonedAfter({})).to.equal(true));
  it('does not put back that of an update', async () => expect(await isCordonedAfter(working)).to.equal(false));
});
