import { expect } from 'chai';
import { nodeToMaintain } from '../../../helpers/maintenance/index.ts';
import { attemptOn } from '../../support/judged.ts';
import { MockApi } from '../../support/mock-api.ts';
import { worker } from '../../support/node-objects.ts';
import { clusterAt } from '../../support/scope.ts';

const apiVersion = 'nodemaintenance.medik8s.io/v1beta1';
const drain = { key: 'medik8s.io/drain', effect: 'NoSchedule' };
const theirs = { apiVersion, kind: 'NodeMaintenance', metadata: { name: 'theirs' }, spec: { nodeName: 'a' } };

describe("NMO-34, and who changed the node's taints", () => {
  let mock: MockApi;
  let cluster: any;
  let versions: any[];
  afterEach(async () => {
    await cluster.ledger.release();
    await mock.stop();
  });

  const stored = (kind: string) => mock.all.find((object) => object.kind === kind);
  const without = (key: string) => (stored('Node').spec.taints ?? []).filter((taint) => taint.key !== key);
  const withoutOurs = () => without('reverify.io/private');
  /** As on a real server, a write that leaves the field empty leaves no manager. */
  function write(manager: string, field: string, value: any) {
    const { metadata, spec, ...rest } = stored('Node');
    const managedFields =
      value?.length || value === true ? [{ manager, fieldsV1: { 'f:spec': { [`f:${field}`]: {} } } }] : [];
    versions.push(
      mock.apply('MODIFIED', { ...rest, metadata: { ...metadata, managedFields }, spec: { ...spec, [field]: value } }),
    );
  }
  const mark = (manager = 'nmo') => {
    write(manager, 'taints', [drain, ...without(drain.key)]);
    write(manager, 'unschedulable', true);
  };
  const unmark = () => {
    write('nmo', 'taints', without(drain.key));
    write('nmo', 'unschedulable', undefined);
  };

  /** The check's steps, with a play of the operator and of whoever else acts. */
  async function verify({ tainted, start = () => mark(), end = unmark, manager = 'nmo', lastError }: any) {
    versions = [];
    mock = await MockApi.start([worker('a')]);
    mock.apply('DELETED', theirs);
    mock.apply('DELETED', { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'none' } });
    mock.intercept = ({ url }, response) => {
      const asked = /nodes\?.*resourceVersion=(\d+)&limit/.exec(url)?.[1];
      const items = versions.filter(({ metadata }) => metadata.resourceVersion === asked);
      return !!asked && !!response.end(JSON.stringify({ items }));
    };
    const apply = mock.apply.bind(mock);
    mock.apply = (type, given) => {
      const object = apply(type, given);
      if (object.kind !== 'NodeMaintenance' || object.metadata.name === 'theirs') return object;
      if (type === 'DELETED') end();
      if (type !== 'ADDED') return object;
      const metadata = {
        ...object.metadata,
        finalizers: ['f'],
        managedFields: [{ manager, fieldsV1: { 'f:status': {} } }],
      };
      apply('MODIFIED', { ...object, metadata, status: { phase: 'Running', lastError } });
      start();
      return object;
    };
    const { status, reason } = await attemptOn({ deadlines: { controller: '500ms' } }, async (scope) => {
      cluster = clusterAt(mock.url, scope);
      const node = await nodeToMaintain({ forTainting: true }).meet({ cluster, settings: scope.settings, costs() {} });
      const taint = await node.addPrivateTaint();
      tainted?.();
      const maintenance = await node.startMaintenance();
      await node.cordoned();
      expect(await node.taints()).to.deep.include.members([drain, taint]);
      await maintenance.end();
      expect(await node.taints()).to.deep.equal([taint]);
      await node.schedulable();
    });
    return `${status}: ${reason}`;
  }
  const edit = (change: object) => {
    const own = stored('NodeMaintenance');
    mock.apply('MODIFIED', { ...own, metadata: { ...own.metadata, ...change } });
  };

  const plays: Record<string, [object, RegExp]> = {
    'passes a healthy operator': [{}, /^passed/],
    'fails one that wipes the taint as it adds its own': [
      { start: () => [write('nmo', 'taints', [drain]), mark()] },
      /^failed/,
    ],
    'fails one that wipes it in a write of its own': [
      { start: () => [mark(), write('nmo', 'taints', [drain])] },
      /^failed/,
    ],
    'fails one that wipes it at the end': [{ end: () => write('nmo', 'taints', undefined) }, /^failed/],
    'fails one that cordons without its taint': [{ start: () => write('nmo', 'unschedulable', true) }, /^failed/],
    'fails one that does not uncordon': [{ end: () => write('nmo', 'taints', without(drain.key)) }, /^failed/],
    'drains nothing once the taint was reverted': [
      { tainted: () => write('argo', 'taints', undefined), start: () => expect.fail('The node was drained.') },
      /^broken: Node a was changed before its maintenance\. Someone else took the taint reverify/,
    ],
    'names who took it off during the maintenance': [
      { start: () => [mark(), write('argo', 'taints', withoutOurs())] },
      /^broken: .*\(field manager argo\) took the taint reverify.* left the drain taint as it was/,
    ],
    'names who took it off with the drain taint at the end': [
      { end: () => write('argo', 'taints', [{ key: 'theirs', effect: 'NoSchedule' }]) },
      /^broken: .*\(field manager argo\) .* together with the drain taint/,
    ],
    'does not take every program called manager for the operator': [
      { manager: 'manager', start: () => [mark('manager'), write('manager', 'taints', withoutOurs())] },
      /^broken: .*\(field manager manager\)/,
    ],
    'is broken when all taints were wiped in mid-maintenance': [
      { start: () => [mark(), write('argo', 'taints', undefined)] },
      /^broken: .*Someone else took/,
    ],
    'names who took the drain taint off': [
      { start: () => [mark(), write('argo', 'taints', without(drain.key))] },
      /^broken: .*argo\) took the taint medik8s.io\/drain off during/,
    ],
    'names who put it back': [{ end: () => [unmark(), mark('admin')] }, /^broken: .*admin\) put the taint/],
    'names who cordoned the node first': [
      { start: () => write('admin', 'unschedulable', true) },
      /^broken: .*admin\) cordoned/,
    ],
    'names who cordoned it again': [
      { end: () => [unmark(), write('admin', 'unschedulable', true)] },
      /^broken: .*admin\) cordoned/,
    ],
    'names another maintenance of the node': [
      { end: () => mock.apply('ADDED', theirs) },
      /^broken: .*NodeMaintenance theirs on a/,
    ],
    'is broken when the finalizer was taken off': [
      { start: () => [mark(), edit({ finalizers: [] })], end() {} },
      /^broken: .*took its finalizer off/,
    ],
    'quotes why the operator does not cordon': [
      { start() {}, lastError: 'the lease is held by another' },
      /^broken: Node a did not get cordoned[^]*lastError: the lease is held by another/,
    ],
    'stops waiting once the maintenance is deleted': [
      { start: () => edit({ deletionTimestamp: 'now' }) },
      /^broken: NodeMaintenance \S+ was deleted by someone else/,
    ],
  };
  for (const [title, [play, outcome]] of Object.entries(plays))
    it(title, async () => expect(await verify(play)).to.match(outcome));
});
