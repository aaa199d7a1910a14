import { expect } from 'chai';
import { poolToReconfigure } from '../../../helpers/machine-config/index.ts';
import { messageOf, statusOf } from '../../../core/scenario/outcomes.ts';
import { MockApi } from '../../support/mock-api.ts';
import { clusterAt, inScope } from '../../support/scope.ts';

const group = 'machineconfiguration.openshift.io';
const object = (apiVersion: string, kind: string, name: string, rest: any = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

const pool = (name: string, spec = {}, source: string[] = []) =>
  object(`${group}/v1`, 'MachineConfigPool', name, {
    spec: {
      configuration: { name: `rendered-${name}`, source: source.map((one) => ({ name: one })) },
      nodeSelector: { matchLabels: { [`node-role.kubernetes.io/${name}`]: '' } },
      machineConfigSelector: {
        matchExpressions: [
          { key: `${group}/role`, operator: 'In', values: name === 'master' ? [name] : ['worker', name] },
        ],
      },
      ...spec,
    },
  });

function node(
  name: string,
  roles: string[],
  { cpu = '4', spec = {}, labels = {}, desired = `rendered-${roles[0]}` } = {},
) {
  const annotations = {
    [`${group}/currentConfig`]: `rendered-${roles[0]}`,
    [`${group}/desiredConfig`]: desired,
    [`${group}/state`]: 'Done',
  };
  const metadata = {
    annotations,
    labels: { ...labels, ...Object.fromEntries(roles.map((role) => [`node-role.kubernetes.io/${role}`, ''])) },
  };
  return object('v1', 'Node', name, {
    metadata,
    spec,
    status: { capacity: { cpu }, conditions: [{ type: 'Ready', status: 'True' }] },
  });
}

const budget = (currentHealthy: number) =>
  object('policy/v1', 'PodDisruptionBudget', 'db', {
    metadata: { namespace: 'shop' },
    spec: { selector: { matchLabels: { app: 'db' } } },
    status: { expectedPods: 2, currentHealthy, disruptionsAllowed: 0 },
  });
const roomy = (name: string) => ({
  ...budget(2),
  metadata: { namespace: 'shop', name },
  status: { disruptionsAllowed: 1 },
});
const dbOn = (nodeName: string) =>
  object('v1', 'Pod', `db-${nodeName}`, {
    metadata: {
      namespace: 'shop',
      labels: { app: 'db' },
      ownerReferences: [{ kind: 'StatefulSet', controller: true }],
    },
    spec: { nodeName },
    status: { phase: 'Running' },
  });
const ownerConfig = (kubeletConfig: object, annotations = {}) => [
  pool('worker', {}, ['99-worker-generated-kubelet']),
  object(`${group}/v1`, 'KubeletConfig', 'owner', {
    metadata: { annotations, finalizers: ['99-worker-generated-kubelet'] },
    spec: { kubeletConfig },
  }),
];
const masters = [pool('master'), pool('worker'), node('m', ['master']), { ...budget(2), status: {} }];
const usual = [...masters, node('w1', ['worker']), node('w2', ['worker'])];

/** The nodes that would be rebooted, or the status and reason. */
async function choice(objects: object[], settings = {}, identity = {}, more = {}, costs = (cost): void => void cost) {
  const mock = await MockApi.start(objects);
  return inScope(settings, (scope) =>
    poolToReconfigure({ cpus: 2, clashesWith: ['kubeReservedCgroup'], ...more }).meet({
      cluster: clusterAt(mock.url, scope, identity),
      settings: scope.settings,
      costs,
    }),
  )
    .then(
      ({ affectedNodes }) => affectedNodes.map(({ metadata }) => metadata.name).join(),
      (error) => `${statusOf(error)}: ${messageOf(error)}`,
    )
    .finally(() => mock.stop());
}

describe('a pool of several spare nodes', () => {
  const three = [...usual, node('w3', ['worker'])];
  const two = { nodes: 2, maxUnavailable: 2 };
  const cases: [string, Parameters<typeof choice>, RegExp][] = [
    [
      'takes the best, also with --pool',
      [[...three, budget(2), dbOn('w1')], { pool: 'master' }, {}, { nodes: 2 }],
      /^w2,w3$/,
    ],
    ['skips with too few workers', [usual, {}, {}, { nodes: 3 }], /^skipped: .*needs 3 .* has 2/],
    [
      'breaks with too few fit ones',
      [[...usual, budget(2), dbOn('w2')], {}, {}, { nodes: 2 }],
      /^broken: No further worker[^]*shop\/db/,
    ],
    ['keeps to maxWorkersOut', [three, {}, {}, two], /^skipped: .*Set maxWorkersOut to 2/],
  ];
  for (const [title, given, expected] of cases)
    it(title, async () => expect(await choice(...given)).to.match(expected));

  it('costs the reboots of each node', async () => {
    const costs = [];
    for (const more of [two, { rollouts: 0 }])
      await choice(three, { maxWorkersOut: 2 }, {}, more, (cost) => void costs.push(cost));
    expect(costs).to.deep.equal([
      { reboots: 4, rebootsAtOnce: 2, disturbs: ['drains and reboots w1, w2 twice'] },
      { reboots: 0, disturbs: ['moves w1 between pools'] },
    ]);
  });

  it('refuses a number that is no count', () => {
    expect(() => poolToReconfigure({ nodes: 0 })).to.throw('a whole number from 1 for nodes, not 0');
  });
});

describe('choosing a pool to reconfigure', () => {
  const infra = [pool('infra'), node('w1', ['infra', 'worker'])];
  const cases: [string, Parameters<typeof choice>, RegExp][] = [
    ['one plain worker is the canary', [usual], /^w1$/],
    ['not one in a custom pool', [[...usual, ...infra]], /^w2$/],
    ['not a Windows node', [[...usual, node('w1', ['worker'], { labels: { 'kubernetes.io/os': 'windows' } })]], /^w2$/],
    ["not one that someone's budget holds", [[...usual, budget(2), dbOn('w1')]], /^w2$/],
    ['a budget that is only recovering rules out no node', [[...usual, budget(1), dbOn('w1'), dbOn('w2')]], /^w1$/],
    [
      'a budget over a pod without a controller counts',
      [[...usual, { ...budget(0), status: { expectedPods: 0, currentHealthy: 0, disruptionsAllowed: 0 } }, dbOn('w1')]],
      /^w2$/,
    ],
    ['one that has room does not', [[...usual, roomy('db'), dbOn('w1')]], /^w1$/],
    [
      'but two over one pod do',
      [[...usual, roomy('db'), roomy('all'), dbOn('w2')], { pool: 'worker' }],
      /^broken: w2 cannot be drained.*shop\/db and shop\/all/,
    ],
    [
      'budgets on every worker are named',
      [[...usual, budget(2), dbOn('w1'), dbOn('w2')]],
      /^broken: [^]*PodDisruptionBudget shop\/db allows 0/,
    ],
    [
      'a budget on a whole pool is named',
      [[...usual, budget(2), dbOn('w2')], { pool: 'worker' }],
      /^broken: w2 cannot be drained.*shop\/db/,
    ],
    ['the whole worker pool takes its heirs along', [[...usual, ...infra], { pool: 'worker' }], /^w2,w1$/],
    [
      'a compact cluster asks for --pool',
      [[...masters, node('m', ['master', 'worker'])], {}, { topology: 'compact' }],
      /^skipped: This compact .* --pool master/,
    ],
    ['a cluster that has lost its workers is sick', [masters], /^broken: This cluster has no worker nodes/],
    ['and then rolls that', [[...masters, node('m', ['master', 'worker'])], { pool: 'master' }], /^m$/],
    [
      'a hosted cluster has no pools',
      [[node('w1', ['worker'])], {}, { topology: 'hosted' }],
      /^skipped: .* no MachineConfigPools/,
    ],
    ['a misspelt pool', [usual, { pool: 'mastre' }], /^broken: There is no pool mastre\. Did you mean master\?/],
    ['a paused pool', [[...usual, pool('worker', { paused: true })]], /^broken: Pool worker is paused/],
    ['a paused pool that is not used', [[...usual, pool('master', { paused: true })]], /^w1$/],
    [
      'a rollout in progress',
      [[...usual, node('w2', ['worker'], { desired: 'next' })]],
      /^broken: .* middle of a rollout: 1 of 2/,
    ],
    [
      "a cordoned worker would stall the canary's return",
      [[...usual, node('w1', ['worker'], { spec: { unschedulable: true } })]],
      /^broken: .* w1 is cordoned/,
    ],
    [
      'unless the pool has room',
      [[...usual, pool('worker', { maxUnavailable: 2 }), node('w1', ['worker'], { spec: { unschedulable: true } })]],
      /^w2$/,
    ],
    [
      'an upgrade',
      [
        [
          ...usual,
          object('config.openshift.io/v1', 'ClusterVersion', 'version', {
            status: { history: [{ state: 'Partial', version: '4.21.1' }] },
          }),
        ],
      ],
      /^broken: .* upgraded to 4.21.1/,
    ],
    [
      'a PerformanceProfile',
      [
        [
          ...usual,
          object('performance.openshift.io/v1', 'PerformanceProfile', 'fast', {
            spec: { nodeSelector: { 'node-role.kubernetes.io/worker': '' } },
          }),
        ],
      ],
      /^skipped: PerformanceProfile fast/,
    ],
    [
      'CPU partitioning',
      [
        [
          ...usual,
          object('config.openshift.io/v1', 'Infrastructure', 'cluster', { status: { cpuPartitioning: 'AllNodes' } }),
        ],
      ],
      /^skipped: CPU partitioning/,
    ],
    [
      'a node with one CPU',
      [[...usual, node('w2', ['worker'], { cpu: '1' })], { pool: 'worker' }],
      /^skipped: .* w2 has 1/,
    ],
    [
      "an owner's setting that would stop the kubelet",
      [[...usual, ...ownerConfig({ kubeReservedCgroup: '/k' })]],
      /^skipped: KubeletConfig owner sets kubeReservedCgroup/,
    ],
    [
      "an owner's config that ours would take with it",
      [[...usual, ...ownerConfig({})], { pool: 'worker' }, { release: '4.6' }],
      /^skipped: .* owner, and before 4.7 deleting ours/,
    ],
    [
      "an owner's config that the operator may renumber",
      [[...usual, ...ownerConfig({})], { pool: 'worker' }, { release: '4.11' }],
      /^skipped: .* owner, and before 4.12 .* renumber/,
    ],
    [
      'not if it has its suffix',
      [[...usual, ...ownerConfig({}, { [`${group}/mc-name-suffix`]: '' })], { pool: 'worker' }, { release: '4.11' }],
      /^w1,w2$/,
    ],
    ['nor from 4.12', [[...usual, ...ownerConfig({})], { pool: 'worker' }, { release: '4.12' }], /^w1,w2$/],
    ['nor beside a canary', [[...usual, ...ownerConfig({})], {}, { release: '4.11' }], /^w1$/],
  ];
  for (const [name, given, expected] of cases) it(name, async () => expect(await choice(...given)).to.match(expected));
});
