import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { effectsOf } from '../../../core/cluster/change/effects.ts';
import { subjectOf } from '../../../core/cluster/change/object-writes.ts';
import { findStrays } from '../../../core/cluster/change/strays.ts';
import { describeStep } from '../../../core/cluster/change/leftovers.ts';
import { undo } from '../../../core/cluster/change/undo.ts';
import { defineKind } from '../../../core/cluster/kinds.ts';
import { machineConfigs } from '../../../helpers/machine-config/kinds.ts';
import { machineConfigPools } from '../../../helpers/node/pools.ts';
import { group, kubeletConfig, machineConfig, node, object, onMock, pool, role, usual } from '../../support/pools.ts';

const edited = (given: any, part: string, more: object) => ({ ...given, [part]: { ...given[part], ...more } });
const labelled = (given: any, labels: object) =>
  edited(given, 'metadata', { labels: { ...given.metadata.labels, ...labels } });
const forbid = (mock, pattern: RegExp) =>
  (mock.intercept = (request, response) =>
    pattern.test(`${request.method} ${request.url}`) ? !!response.writeHead(403).end('{}') : undefined);

describe('what a write does to pools', () => {
  const infra = [pool('infra'), node('i1', ['infra', 'worker'])];
  const [worker, w1, mc] = [pool('worker'), node('w1', ['worker']), machineConfig('50-x', 'worker')];
  const proxy = object('config.openshift.io/v1', 'Proxy', 'cluster', { spec: {} });
  const inConfig = (kind: string, name: string) =>
    object('v1', kind, name, { metadata: { namespace: 'openshift-config' }, data: { a: 'Yg==' } });
  const cases: [string, { before?: any; after?: any; ours?: boolean; more?: object[]; denied?: RegExp }, RegExp][] = [
    ['a MachineConfig, heirs included', { after: mc, more: infra }, /^reboots the nodes of pools worker, infra$/],
    ['its deletion', { before: mc, ours: true }, /pool worker$/],
    ['its edit', { before: mc, after: edited(mc, 'spec', { fips: true }) }, /pool worker$/],
    ['its move to another pool', { before: mc, after: machineConfig('50-x', 'master') }, /pools worker, master$/],
    ['a label that no pool reads', { before: mc, after: labelled(mc, { a: 'b' }) }, /^$/],
    ['one for an empty pool', { after: machineConfig('50-x', 'spare'), more: [pool('spare')] }, /^$/],
    ['a KubeletConfig', { after: kubeletConfig('k', 'worker'), more: infra }, /pools worker, infra$/],
    ['one that selects nothing', { after: kubeletConfig('k', 'none') }, /^$/],
    [
      'a ContainerRuntimeConfig',
      { after: { ...kubeletConfig('k', 'master'), kind: 'ContainerRuntimeConfig' } },
      /pool master$/,
    ],
    ['the proxy', { before: proxy, after: edited(proxy, 'spec', { noProxy: 'a' }) }, /pools master, worker$/],
    ['a note on the proxy', { before: proxy, after: labelled(proxy, { a: 'b' }) }, /^$/],
    [
      'a mirror set',
      { after: object('config.openshift.io/v1', 'ImageTagMirrorSet', 'm', { spec: {} }) },
      /pools master, worker$/,
    ],
    [
      'a layered image',
      {
        after: object(`${group}/v1alpha1`, 'MachineOSConfig', 'w', { spec: { machineConfigPool: { name: 'worker' } } }),
      },
      /pool worker$/,
    ],
    [
      'a profile',
      {
        after: object('performance.openshift.io/v2', 'PerformanceProfile', 'p', {
          spec: { nodeSelector: role('infra') },
        }),
        more: infra,
      },
      /pool infra$/,
    ],
    ['a label that no config selects', { before: worker, after: labelled(worker, { a: 'b' }) }, /^$/],
    [
      "one that an owner's config selects",
      { before: worker, after: labelled(worker, { pool: 'x' }), more: [kubeletConfig('k', 'x')] },
      /pool worker, for good$/,
    ],
    ['unpausing', { before: pool('worker', { paused: true }), after: worker }, /pool worker$/],
    ['pausing', { before: worker, after: pool('worker', { paused: true }) }, /^$/],
    ['other MachineConfigs', { before: worker, after: pool('worker', { machineConfigSelector: {} }) }, /pool worker$/],
    [
      'another OS, heirs included',
      { before: worker, after: pool('worker', { osImageStream: { name: 'rhel-10' } }), more: infra },
      /pools worker, infra$/,
    ],
    [
      'the default OS',
      { after: object(`${group}/v1alpha1`, 'OSImageStream', 'cluster', { spec: { defaultStream: 'rhel-10' } }) },
      /pools master, worker$/,
    ],
    ['the pull secret', { after: inConfig('Secret', 'pull-secret') }, /pools master, worker$/],
    [
      "the proxy's certificates",
      { after: inConfig('ConfigMap', 'corp'), more: [edited(proxy, 'spec', { trustedCA: { name: 'corp' } })] },
      /pools master, worker$/,
    ],
    ['another ConfigMap there', { after: inConfig('ConfigMap', 'corp'), more: [proxy] }, /^$/],
    ['a new empty pool', { after: pool('infra') }, /^$/],
    ['a new pool over nodes', { after: pool('infra'), more: [infra[1]] }, /^reboots i1 into another pool, for good$/],
    [
      'a role that has a pool',
      { before: w1, after: labelled(w1, role('infra')), more: infra },
      /^reboots w1 into pool infra/,
    ],
    ['a role that has none', { before: w1, after: labelled(w1, role('infra')) }, /^(?!.*reboots)/],
    ['a role, unseen', { before: w1, after: labelled(w1, role('infra')), denied: /pools/ }, /^reboots w1/],
    ['a MachineConfig, unseen', { after: machineConfig('50-x', 'spare'), denied: /pools/ }, /^may reboot/],
  ];
  for (const [name, { before, after, ours = !before, more = [], denied }, expected] of cases) {
    it(name, () =>
      onMock([...usual, ...more], async (cluster, mock) => {
        if (denied) forbid(mock, denied);
        const { apiVersion, kind, metadata } = after ?? before;
        const subject = subjectOf(defineKind(apiVersion, kind, kind === 'Proxy' ? 'proxies' : undefined), metadata);
        const effects = await effectsOf({ subject, before, after, ours }, cluster);
        const said = effects.flatMap(({ disturbs, permanent }) => [disturbs, permanent && 'for good']);
        expect(said.filter(Boolean).join(', ')).to.match(expected);
      }),
    );
  }
});

describe('the undo of a write that reaches pools', () => {
  const rendered = (name: string, sources: string[] = [], updated = 1) =>
    pool('worker', { configuration: { name, source: sources.map((source) => ({ name: source })) } }, updated);
  const w1 = (current: string, desired = current) => node('w1', ['worker'], { current, desired });
  const draft = ({ metadata, spec }: any) => ({ metadata, spec });

  /** Cleanup must outlast each of these states of the cluster but the last. */
  async function endsOnlyAfter(cluster, mock, ...states: object[][]) {
    let ended = false;
    const undoing = undo(cluster).finally(() => (ended = true));
    for (const state of states) {
      await sleep(250);
      expect(ended, `ended before ${JSON.stringify(state)}`).to.equal(false);
      state.forEach((changed) => mock.apply('MODIFIED', changed));
    }
    expect((await undoing).errors).to.deep.equal([]);
  }
  const rollback = [
    [rendered('rendered-worker', [], 0), w1('new', 'rendered-worker')],
    [w1('rendered-worker'), rendered('rendered-worker')],
  ];

  it('waits while the operator has not noticed a deletion', () =>
    onMock(usual, async (cluster, mock) => {
      await cluster.change.create(machineConfigs, draft(machineConfig('50-x', 'worker')));
      [rendered('new', ['50-x']), w1('new')].forEach((changed) => mock.apply('MODIFIED', changed));
      await endsOnlyAfter(cluster, mock, ...rollback);
    }));

  it('waits for a write that the operator acts on only after its undo', () =>
    onMock(
      usual,
      async (cluster, mock) => {
        await cluster.change.create(machineConfigs, draft(machineConfig('50-x', 'worker')));
        await endsOnlyAfter(
          cluster,
          mock,
          [rendered('new', ['50-x'], 0), w1('rendered-worker', 'new')],
          [],
          [],
          ...rollback,
        );
      },
      { poolQuiet: '700ms' },
    ));

  const edit = async (cluster, mock) => {
    await cluster.change.set(machineConfigs, { name: '50-x' }, ['spec', 'fips'], true);
    [rendered('new', ['50-x']), w1('new')].forEach((changed) => mock.apply('MODIFIED', changed));
  };
  const owners = [...usual, machineConfig('50-x', 'worker')];

  it('waits while it has not noticed that an edit is undone', () =>
    onMock(owners, async (cluster, mock) => {
      await edit(cluster, mock);
      await endsOnlyAfter(cluster, mock, ...rollback);
    }));

  it('takes another target for final only from a controller that is up', () =>
    onMock(
      owners,
      async (cluster, mock) => {
        await edit(cluster, mock);
        expect((await undo(cluster)).errors.join()).to.include('no pod of the machine-config-controller is Ready');
        const metadata = {
          namespace: 'openshift-machine-config-operator',
          labels: { 'k8s-app': 'machine-config-controller' },
        };
        mock.apply(
          'ADDED',
          object('v1', 'Pod', 'c', { metadata, status: { conditions: [{ type: 'Ready', status: 'True' }] } }),
        );
        expect((await undo(cluster)).errors).to.deep.equal([]);
      },
      { controller: '200ms' },
    ));

  it('does not call a paused pool restored whose node keeps our config', () =>
    onMock(usual, async (cluster, mock) => {
      await cluster.change.create(machineConfigs, draft(machineConfig('50-x', 'worker')));
      [pool('worker', { paused: true }, 0), w1('new')].forEach((changed) => mock.apply('MODIFIED', changed));
      expect((await undo(cluster)).errors.join()).to.include('Pool worker is paused');
    }));

  const generated = (name: string, metadata = {}) => edited(machineConfig(name, 'spare'), 'metadata', metadata);
  const configsIn = (mock) =>
    mock.all.filter(({ kind }) => kind === 'MachineConfig').map(({ metadata }) => metadata.name);

  for (const mayList of [true, false]) {
    it(`costs an empty pool no wait, and removes what the operator made for it${mayList ? '' : ', also by name'}`, () =>
      onMock(
        [...usual, generated('96-spare-generated-earlier')],
        async (cluster, mock) => {
          if (!mayList) forbid(mock, /^GET .*machineconfigs\?labelSelector/);
          await cluster.change.create(machineConfigPools, draft(pool('spare')));
          await cluster.change.create(machineConfigs, draft(machineConfig('50-x', 'spare')));
          const owned = generated('99-spare-generated-kubelet', {
            ownerReferences: [{ kind: 'KubeletConfig', name: 'k' }],
          });
          for (const made of [
            generated('97-spare-generated-kubelet'),
            generated('98-spare-generated-kubelet'),
            generated('60-theirs'),
            owned,
          ])
            mock.apply('ADDED', made);
          expect((await undo(cluster)).errors).to.deep.equal([]);
          expect(configsIn(mock)).to.have.members(['96-spare-generated-earlier', '60-theirs', owned.metadata.name]);
        },
        { poolQuiet: '1h' },
      ));
  }

  it("finds a lost run's marks, in an order that frees the canary first", () => {
    const left = [
      node('w1', ['worker', 'zz0123abcd2']),
      labelled(pool('zz0123abcd2'), { 'reverify.io/run': '0123abcd' }),
      labelled(pool('master'), { 'reverify.io/custom-kubelet': '0123abcd' }),
      machineConfig('97-zz0123abcd-generated-kubelet', 'zz0123abcd'),
      machineConfig('97-infra-generated-kubelet', 'infra'),
    ];
    return onMock([...usual, ...left], async (cluster, mock) => {
      // The mock knows no set-based selectors.
      mock.intercept = (request) => void (request.url = request.url.replace(/%2C[^&]*notin[^&]*/, ''));
      const { strays } = await findStrays(cluster);
      expect(strays.map(({ runId }) => runId)).to.deep.equal(Array(4).fill('0123abcd'));
      expect(strays.map(({ step }) => describeStep(step)).reverse()).to.deep.equal([
        'Put back metadata.labels.node-role.kubernetes.io/zz0123abcd2 of Node w1',
        'Delete MachineConfigPool zz0123abcd2',
        'Delete MachineConfig 97-zz0123abcd-generated-kubelet',
        'Put back metadata.labels.reverify.io/custom-kubelet of MachineConfigPool master',
      ]);
      await cluster.ledger.acquire();
      await cluster.ledger.adopt(
        '0123abcd',
        strays.map(({ step }, id) => ({ ...step, id })),
      );
      expect((await undo(cluster)).errors).to.deep.equal([]);
      expect(configsIn(mock)).to.deep.equal(['97-infra-generated-kubelet']);
    });
  });
});
